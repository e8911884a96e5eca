import { MASK } from "../../contract/credentials/url-keys.ts";
import { createMask, type Mask } from "../../platform/secrets/mask.ts";

/** Matches the name of a header that identifies the account behind a key, such as `openai-organization`. */
const ACCOUNT_HEADER = /organi[sz]ation|\borg\b|project|account|workspace|\bteam\b|tenant|\buser\b/;

/** The ways in which providers name an account, a project or a key. Each pattern matches only the identifier. */
const IDENTIFIERS = [
  // A rejected key: its first and last characters, with asterisks between them.
  /[\w-]{0,20}\*{4,}[\w-]{0,20}/g,
  // An id with a prefix, as at OpenAI, Anthropic, Groq, Kimi and Google. Go's JSON writes a "<" before it as \u003c.
  /(?<=\b|\\u003c)(?:(?:org|proj|wrkspc|acct|ak|gen-lang-client)[-_][\w-]+|user[-_][a-z\d]{16,})/gi,
  // A UUID, as at Anthropic and xAI, and a long hexadecimal id, as at Cloudflare.
  /\b(?:[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}|[\da-f]{32,})\b/gi,
  // Google's projects, and AWS's accounts.
  /(?<=\bprojects\/|\bproject(?:_number:|=))[\w-]+|(?<=\b(?:project|account) |\barn:aws:\w{1,20}:[\w-]{0,20}:)\d{6,}/gi,
  // A name that the owner chose, which shows only by its place in the sentence.
  /(?<=\b(?:organization|project|team|workspace) (?:[`'(]|\\?"))[\w.-]+|(?<=\bin (?:organization|project) )[\w-]+/gi,
  // A field of the error's JSON.
  /(?<="(?:(?:user|org|organization|project|team|account|workspace)(?:_?id)?|containerInfo)": ?")[^"\\]+/gi,
  // An email address.
  /[\w.+-]{1,64}@[a-z][\w-]{0,62}\.[\w.-]{1,100}\w/gi,
];

export function accountHeadersOf(headers: Headers): string[] {
  return [...headers.keys()].filter((name) => ACCOUNT_HEADER.test(name) && !name.includes("ratelimit"));
}

/**
 * Makes a mask for what a provider says about a request, which users read though the account is the operator's. It also
 * hides the names that the response's `headers` give. It is too eager for a prompt or an answer.
 */
export function createAccountMask(maskKey: Mask, headers = new Headers()): Mask {
  const maskNames = createMask(accountHeadersOf(headers).map((name) => headers.get(name) ?? ""));
  return (text) => IDENTIFIERS.reduce((masked, pattern) => masked.replace(pattern, MASK), maskNames(maskKey(text)));
}
