import { unescape as percentDecode } from "node:querystring";
import { normalizeUrl } from "../../platform/address.ts";
import type { Mask } from "../../platform/mask.ts";
import { LONGEST_URL, type Refusal } from "./remotes.ts";

export interface CleanUrl {
  url: string;
  /** Whether a user name or a password was taken out. */
  hadLogin: boolean;
  notes: string[];
}

const TOO_LONG: Refusal = { reason: `Its URL is longer than ${LONGEST_URL} characters.` };

const PLACEHOLDER = /[{}<>]|\$[A-Z_]{2}|\bYOUR[-_]/i;
const SECRET_NAME =
  /(key|token|secret|passw(or)?d|pwd|auth|authorization|credentials?|signature)$|^(sig|jwt|pat|code)$/i;
const KNOWN_KEY = /^(sk|pk|rk|fc|tvly|ghp|gho|github_pat|glpat|xox[a-z])[-_](?=.*\d)[\w-]{16,}$|^eyJ[\w.=-]{20,}$/;
const RANDOM_LOOKING = /^(?=.*\d)(?=.*[a-z])(?=.*[a-z\d]{12})[\w+/=-]{24,}$/i;

/** A listing's URL is public, so what is secret or personal in one is taken out, or else the entry is refused. */
export function cleanUrl(written: string, mask: Mask): CleanUrl | Refusal {
  if (written.length > LONGEST_URL) return TOO_LONG;
  const text = written.trim().replace(/\$\{\w+:-([^{}]*)\}/g, "$1");
  const [, scheme = "", login, address = "", query = ""] = /^(\w+:\/\/)?([^/?#]*@)?([^?#]*)\??([^#]*)/.exec(text) ?? [];
  if (PLACEHOLDER.test(address.replace(/^your[-_][^/]*/, ""))) {
    return {
      reason: "Its URL has a placeholder that only your own machine can fill in. Register it with the full URL.",
    };
  }
  const url = URL.parse(normalizeUrl(scheme + address));
  if (!url || !/^https?:$/.test(url.protocol)) return { reason: "Its URL is not an http or https URL." };
  // The parser forgives misspelled schemes, behind which the pattern above sees no login.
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
  return clean.length > LONGEST_URL ? TOO_LONG : { url: clean, hadLogin, notes };
}
