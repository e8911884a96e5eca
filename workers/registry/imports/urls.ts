import { unescape as percentDecode } from "node:querystring";
import { type Explanation, explain } from "../../contract/reasons/explain.ts";
import { normalizeUrl } from "../../platform/outbound/address.ts";
import type { Mask } from "../../platform/secrets/mask.ts";
import { MAX_URL_LENGTH } from "./remotes.ts";

export interface SanitizedUrl {
  url: string;
  /** Whether a user name or a password was taken out. */
  hadLogin: boolean;
  notes: Explanation[];
}

const TOO_LONG = explain("entry_url_too_long", { limit: MAX_URL_LENGTH });

const PLACEHOLDER = /[{}<>]|\$[A-Z_]{2}|\bYOUR[-_]/i;
const SECRET_NAME =
  /(key|token|secret|passw(or)?d|pwd|auth|authorization|credentials?|signature)$|^(sig|jwt|pat|code)$/i;
const KNOWN_KEY = /^(sk|pk|rk|fc|tvly|ghp|gho|github_pat|glpat|xox[a-z])[-_](?=.*\d)[\w-]{16,}$|^eyJ[\w.=-]{20,}$/;
const RANDOM_LOOKING = /^(?=.*\d)(?=.*[a-z])(?=.*[a-z\d]{12})[\w+/=-]{24,}$/i;

/**
 * Removes what is secret or personal from a URL, because a listing's URL is public. Where that cannot be done, it
 * returns the reason to skip the entry.
 */
export function sanitizeUrl(written: string, mask: Mask): SanitizedUrl | Explanation {
  if (written.length > MAX_URL_LENGTH) return TOO_LONG;
  const text = written.trim().replace(/\$\{\w+:-([^{}]*)\}/g, "$1");
  const [, scheme = "", login, address = "", query = ""] = /^(\w+:\/\/)?([^/?#]*@)?([^?#]*)\??([^#]*)/.exec(text) ?? [];
  if (PLACEHOLDER.test(address.replace(/^your[-_][^/]*/, ""))) {
    return explain("entry_url_has_placeholder");
  }
  const url = URL.parse(normalizeUrl(scheme + address));
  if (!url || !/^https?:$/.test(url.protocol)) return explain("entry_url_invalid");
  // `URL.parse` accepts misspelled schemes, after which the pattern above finds no login, so both are consulted.
  const hadLogin = login !== undefined || url.username !== "" || url.password !== "";
  url.username = url.password = "";

  const isSecret = (value: string) => KNOWN_KEY.test(value) || mask(value) !== value;
  const segments = url.pathname.split("/").map((segment) => percentDecode(segment));
  if (segments.some(isSecret)) {
    return explain("entry_url_has_key");
  }
  const parameters = query.split("&").filter(Boolean);
  const kept = parameters.filter((parameter) => {
    const [name = "", value = name] = percentDecode(parameter).split(/=(.*)/s);
    return !(SECRET_NAME.test(name) || PLACEHOLDER.test(value) || RANDOM_LOOKING.test(value) || isSecret(value));
  });

  const notes: Explanation[] = [
    hadLogin && explain("url_login_removed"),
    kept.length < parameters.length && explain("url_keys_removed"),
    segments.some((segment) => RANDOM_LOOKING.test(segment)) && explain("url_path_may_hold_key"),
  ].filter((note) => note !== false);
  const base = /^https?:\/\/$/.test(scheme) && !hadLogin ? scheme + address : url.href;
  const clean = kept.length > 0 ? `${base}?${kept.join("&")}` : base;
  return clean.length > MAX_URL_LENGTH ? TOO_LONG : { url: clean, hadLogin, notes };
}
