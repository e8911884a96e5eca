import { z } from "zod";
import type { JsonObject } from "../../contract/common.ts";
import { MASK } from "../../contract/credentials/url-keys.ts";
import { isJsonObject } from "../../contract/json.ts";
import { createMask } from "../../platform/secrets/mask.ts";
import { truncate } from "../../platform/text.ts";

const MAX_QUOTE_CHARACTERS = 300;
/** A word that shares this many consecutive characters with a secret is taken for a part of it. */
const SECRET_PART_LENGTH = 8;

const IssuedTokens = z.object({
  accessToken: z.string().regex(/^[\x20-\x7e]+$/),
  refreshToken: z.string().min(1).optional().catch(undefined),
  /** The access token's lifetime in seconds. */
  expiresIn: z
    .union([z.number(), z.string().transform(Number)])
    .pipe(z.number().positive())
    .optional()
    .catch(undefined),
});
type IssuedTokens = z.infer<typeof IssuedTokens>;

/**
 * Reads the tokens in a token endpoint's reply. They are at its top, or else in the only object inside it that has
 * any, such as Slack's `authed_user`. All the fields come from one object, since another's belong to another token.
 */
export function readIssuedTokens(fields: JsonObject | null): IssuedTokens | undefined {
  const inner = Object.values(fields ?? {}).flatMap((value) => tokensIn(value) ?? []);
  return tokensIn(fields) ?? (inner.length === 1 ? inner[0] : undefined);
}

function tokensIn(value: unknown): IssuedTokens | undefined {
  if (!isJsonObject(value)) return undefined;
  return IssuedTokens.safeParse({
    accessToken: value.access_token ?? value.accessToken,
    refreshToken: value.refresh_token ?? value.refreshToken,
    expiresIn: value.expires_in ?? value.expiresIn,
  }).data;
}

/** Reads the error code of a provider's refusal. Only what has the form of a code counts, since it is shown unmasked. */
export function readErrorCode(fields: JsonObject | null): string | undefined {
  return [fields?.error, fields?.error_code].filter(isText).find((code) => /^[a-z_]{1,40}$/.test(code));
}

/**
 * Gives a provider's own words for a refusal as one short line, or an empty string. A provider may repeat what it was
 * sent, whole or in part, so every word that holds a piece of one of the `secrets` is masked.
 */
export function quoteRefusal(fields: JsonObject | null, secrets: (string | undefined)[]): string {
  const { error_description, message, msg, error }: JsonObject = fields ?? {};
  const said = [error_description, message, msg, isJsonObject(error) && error.message].find(isText) ?? "";
  const known = secrets.filter(isText);
  const line = createMask(known)(said)
    .replace(/[\s\p{Cc}\p{Cf}]+/gu, " ")
    .trim();
  const words = truncate(line, 2 * MAX_QUOTE_CHARACTERS).split(" ");
  const masked = words.map((word) => (known.some((secret) => sharesPart(word, secret)) ? MASK : word));
  return truncate(masked.join(" "), MAX_QUOTE_CHARACTERS);
}

function sharesPart(word: string, secret: string): boolean {
  const length = Math.min(SECRET_PART_LENGTH, secret.length);
  for (let end = length; end <= word.length; end++) {
    if (secret.includes(word.slice(end - length, end))) return true;
  }
  return false;
}

function isText(value: unknown): value is string {
  return typeof value === "string" && value !== "";
}
