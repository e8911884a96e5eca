import { unescape as percentDecode } from "node:querystring";
import type { KeyField } from "../../contract/credentials/auth.ts";
import {
  findUrlKeys,
  isKeyParameter,
  isSecretName,
  movableKeys,
  parametersOf,
  removeParameters,
  type UrlPart,
} from "../../contract/credentials/url-keys.ts";
import { type Explanation, explain } from "../../contract/reasons/explain.ts";
import { normalizeUrl } from "../../platform/outbound/address.ts";
import type { Mask } from "../../platform/secrets/mask.ts";
import { type ConfigRemote, MAX_URL_LENGTH } from "./remotes.ts";

export interface SanitizedUrl {
  url: string;
  /** Whether a user name or a password was taken out. */
  hadLogin: boolean;
  /** The query parameters that held a key, or a placeholder for one. */
  parameters: KeyField[];
  notes: Explanation[];
}

const TOO_LONG = explain("entry_url_too_long", { limit: MAX_URL_LENGTH });

const PLACEHOLDER = /[{}<>]|\$[A-Z_]{2}|\bYOUR[-_]/i;

/**
 * Removes what is secret or personal from a URL, because a listing's URL is public. Where that cannot be done, it
 * returns the reason to skip the entry.
 */
export function sanitizeUrl({ url: written, variables }: ConfigRemote, mask: Mask): SanitizedUrl | Explanation {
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

  const pathKeys = findUrlKeys({ url: url.href });
  const segments = url.pathname.split("/").map((segment) => percentDecode(segment));
  if (pathKeys.some(({ isGuess }) => !isGuess) || segments.some((segment) => mask(segment) !== segment)) {
    return explain("entry_url_has_key");
  }
  const base = /^https?:\/\/$/.test(scheme) && !hadLogin ? scheme + address : url.href;
  const whole = removeParameters(`${base}?${query}`, ({ name, value }) => name + value === "");
  const variableOf = ({ value }: UrlPart) => variables?.get(value);
  const isKey = (parameter: UrlPart) =>
    isKeyParameter(parameter) ||
    mask(parameter.value) !== parameter.value ||
    (PLACEHOLDER.test(parameter.value) && (variableOf(parameter)?.isSecret || isSecretName(parameter.value)));
  const isRemoved = (parameter: UrlPart) => isKey(parameter) || PLACEHOLDER.test(parameter.value);
  const keys = movableKeys(whole, isKey);
  const parameters = keys.map((key) => {
    const { description = "", optional } = variableOf(key) ?? {};
    return { name: key.name, description, ...(optional && { optional }) };
  });
  const isDropped = (parameter: UrlPart) => isRemoved(parameter) && !keys.some(({ name }) => name === parameter.name);

  const notes: Explanation[] = [
    hadLogin && explain("url_login_removed"),
    keys.length > 0 && explain("url_key_to_enter"),
    parametersOf(whole).some(isDropped) && explain("url_keys_removed"),
    pathKeys.length > 0 && explain("url_path_may_hold_key"),
  ].filter((note) => note !== false);
  const clean = removeParameters(whole, isRemoved);
  return clean.length > MAX_URL_LENGTH ? TOO_LONG : { url: clean, hadLogin, parameters, notes };
}
