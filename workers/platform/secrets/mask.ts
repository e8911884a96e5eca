import {
  encodeValue,
  findUrlKeys,
  isOptionValue,
  MASK,
  type ServerAddress,
} from "../../contract/credentials/url-keys.ts";
import { isJsonNumber, isJsonObject } from "../../contract/json.ts";
import type { Explanation } from "../../contract/reasons/explain.ts";

/** Replaces every known secret in a text. */
export type Mask = (text: string) => string;

/** A shorter secret is not masked in text, where it would match ordinary words. It is still hidden as a header. */
const MIN_SECRET_LENGTH = 6;
const SECRET_HEADER = /authorization|cookie|api-?key|token$|secret|session-id/;

/** Makes a mask that finds each secret with and without its scheme (`Bearer x`), in each of its usual encodings. */
export function createMask(secrets: Iterable<string | undefined>): Mask {
  const values = [...secrets].flatMap((secret = "") => [secret, secret.replace(/^[a-z-]+ +(?=\S{6})/i, "")]);
  const forms = new Set(
    values.filter((value) => value.length >= MIN_SECRET_LENGTH && !isOptionValue(value)).flatMap(encodingsOf),
  );
  const longestFirst = [...forms].sort((a, b) => b.length - a.length);
  return (text) => longestFirst.reduce((masked, form) => masked.replaceAll(form, MASK), text);
}

/**
 * Lists the keys in a URL, for a mask. A segment of the path that may be an id is left out unless `withGuesses` is set,
 * since masking an id in a server's results would break the links and the calls that need it.
 */
export function secretsInUrl(url: string, { withGuesses = false } = {}): string[] {
  return findUrlKeys({ url }).flatMap(({ value, written, isGuess }) =>
    value === MASK || (isGuess && !withGuesses) ? [] : [value, written],
  );
}

/** Lists all that others read as `[masked]` in a server's URL, for a mask of what Madang itself tells them. */
export function hiddenInUrl({ url, auth }: ServerAddress): string[] {
  return secretsInUrl(url, { withGuesses: auth?.type !== "oauth" });
}

/**
 * Lists the ways a secret may be written: as it is, in a URL, in JSON as JavaScript, PHP, Go and .NET escape it, and in
 * JSON inside JSON.
 */
function encodingsOf(secret: string): string[] {
  const quote = (text: string) => JSON.stringify(text).slice(1, -1);
  const hex = (char: string) => char.charCodeAt(0).toString(16).padStart(4, "0");
  const json = quote(secret);
  const inJson = [
    json,
    json.replaceAll("/", "\\/"),
    json.replace(/[<>&]/g, (char) => `\\u${hex(char)}`),
    json.replace(/[<>&+'`]/g, (char) => `\\u${hex(char).toUpperCase()}`),
  ];
  return [secret, encodeURIComponent(secret.toWellFormed()), encodeValue(secret), ...inJson, ...inJson.map(quote)];
}

/** Masks headers for a trace. Those in `secretNames`, and those that usually hold a credential, are hidden whole. */
export function maskHeaders(headers: Headers, mask: Mask, secretNames: string[] = []): Record<string, string> {
  const isSecret = (name: string) =>
    SECRET_HEADER.test(name) || secretNames.some((secret) => secret.toLowerCase() === name);
  return Object.fromEntries([...headers].map(([name, value]) => [name, isSecret(name) ? MASK : mask(value)]));
}

/** Copies an explanation with its sentences and values masked, at any depth. */
export function maskExplanation({ reason, values, message, hint }: Explanation, mask: Mask): Explanation {
  const masked = values && maskJson(values, mask);
  return {
    reason,
    values: isJsonObject(masked) ? masked : undefined,
    message: mask(message),
    hint: hint && mask(hint),
  };
}

/**
 * Copies parsed JSON with every string masked, and every property name by `maskName`. Masking the JSON text instead could
 * break its syntax. A number may be a secret of digits, and becomes a masked string if it holds one.
 */
export function maskJson(value: unknown, mask: Mask, maskName: Mask = mask): unknown {
  if (typeof value === "string") return mask(value);
  if (isJsonNumber(value)) {
    const digits = JSON.stringify(value);
    return mask(digits) === digits ? value : mask(digits);
  }
  if (Array.isArray(value)) return value.map((item) => maskJson(item, mask, maskName));
  if (!isJsonObject(value)) return value;
  return Object.fromEntries(
    Object.entries(value).map(([name, item]) => [maskName(name), maskJson(item, mask, maskName)]),
  );
}
