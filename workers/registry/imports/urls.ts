import { unescape as percentDecode } from "node:querystring";
import { normalizeUrl } from "../../platform/outbound/address.ts";
import type { Mask } from "../../platform/secrets/mask.ts";
import { MAX_URL_LENGTH, type SkipReason } from "./remotes.ts";

export interface SanitizedUrl {
  url: string;
  /** Whether a user name or a password was taken out. */
  hadLogin: boolean;
  notes: string[];
}

const TOO_LONG: SkipReason = { reason: `Its URL is longer than ${MAX_URL_LENGTH} characters.` };

const PLACEHOLDER = /[{}<>]|\$[A-Z_]{2}|\bYOUR[-_]/i;
const SECRET_NAME =
  /(key|token|secret|passw(or)?d|pwd|auth|authorization|credentials?|signature)$|^(sig|jwt|pat|code)$/i;
const KNOWN_KEY = /^(sk|pk|rk|fc|tvly|ghp|gho|github_pat|glpat|xox[a-z])[-_](?=.*\d)[\w-]{16,}$|^eyJ[\w.=-]{20,}$/;
const RANDOM_LOOKING = /^(?=.*\d)(?=.*[a-z])(?=.*[a-z\d]{12})[\w+/=-]{24,}$/i;

/**
 * Removes what is secret or personal from a URL, because a listing's URL is public. Where that cannot be done, it
 * returns the reason to skip the entry.
 */
export function sanitizeUrl(written: string, mask: Mask): SanitizedUrl | SkipReason {
  if (written.length > MAX_URL_LENGTH) return TOO_LONG;
  const text = written.trim().replace(/\$\{\w+:-([^{}]*)\}/g, "$1");
  const [, scheme = "", login, address = "", query = ""] = /^(\w+:\/\/)?([^/?#]*@)?([^?#]*)\??([^#]*)/.exec(text) ?? [];
  if (PLACEHOLDER.test(address.replace(/^your[-_][^/]*/, ""))) {
    return {
      reason: "Its URL has a placeholder that only your own machine can fill in. Register it with the full URL.",
    };
  }
  const url = URL.parse(normalizeUrl(scheme + address));
  if (!url || !/^https?:$/.test(url.protocol)) return { reason: "Its URL is not an http or https URL." };
  // `URL.parse` accepts misspelled schemes, after which the pattern above finds no login, so both are consulted.
  const hadLogin = login !== undefined || url.username !== "" || url.password !== "";
  url.username = url.password = "";

  const isSecret = (value: string) => KNOWN_KEY.test(value) || mask(value) !== value;
  const segments = url.pathname.split("/").map((segment) => percentDecode(segment));
  if (segments.some(isSecret)) {
    return {
      reason: "Its URL has a key in the path, which a listing would show to everyone. Send the key in a header.",
    };
  }
  const parameters = query.split("&").filter(Boolean);
  const kept = parameters.filter((parameter) => {
    const [name = "", value = name] = percentDecode(parameter).split(/=(.*)/s);
    return !(SECRET_NAME.test(name) || PLACEHOLDER.test(value) || RANDOM_LOOKING.test(value) || isSecret(value));
  });

  const notes = [
    hadLogin && "The user name and password were taken out of the URL. Enter them as a Basic Authorization header.",
    kept.length < parameters.length &&
      "Keys and placeholders were taken out of the URL's query, which a listing shows to everyone. Send a key in a header.",
    segments.some((segment) => RANDOM_LOOKING.test(segment)) &&
      "The URL's path has a part that looks like a personal key. If it is one, do not publish this listing.",
  ].filter((note) => typeof note === "string");
  const base = /^https?:\/\/$/.test(scheme) && !hadLogin ? scheme + address : url.href;
  const clean = kept.length > 0 ? `${base}?${kept.join("&")}` : base;
  return clean.length > MAX_URL_LENGTH ? TOO_LONG : { url: clean, hadLogin, notes };
}
