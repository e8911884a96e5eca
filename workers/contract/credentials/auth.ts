import { z } from "zod";
import { KEY_NAME, MAX_KEY_FIELDS } from "../limits.ts";
import type { Reason } from "../reasons/explain.ts";

export const HeaderName = z.string().regex(/^[!#$%&'*+.^_`|~0-9A-Za-z-]{1,100}$/, "bad_header_name" satisfies Reason);

export function isHeaderValue(value: string): boolean {
  return /^[\t\x20-\x7e]*$/.test(value);
}

const KeyName = z.string().refine((name) => KEY_NAME.test(name), "bad_key_name" satisfies Reason);

/** A header or a query parameter that each user gives their own value for. */
export const KeyField = z.object({
  name: KeyName,
  description: z.string().max(500).default(""),
  /** Whether the server is usable without it. */
  optional: z.boolean().optional(),
});
export type KeyField = z.infer<typeof KeyField>;

/** The query parameters that hold a key. A server may want them besides headers or a sign-in. */
const Parameters = z.array(KeyField).max(MAX_KEY_FIELDS);

const OAuth = z.object({
  type: z.literal("oauth"),
  clientId: z.string().min(1).max(2000).optional(),
  authorizationEndpoint: z.string().max(2000).optional(),
  tokenEndpoint: z.string().max(2000).optional(),
  scopes: z.array(z.string().min(1).max(500)).max(100).optional(),
  /** These are added to the authorization request. An empty value keeps Madang from adding that parameter by itself. */
  authorizationParams: z.record(z.string(), z.string().max(2000)).optional(),
  /** With `client_credentials` no browser takes part: each holder gives a client of their own as `credentials`. */
  grantType: z.enum(["authorization_code", "client_credentials"]).optional(),
  parameters: Parameters.optional(),
});

const NoAuth = z.object({ type: z.literal("none") });

const HeaderAuth = z.object({
  type: z.literal("header"),
  headers: z
    .array(KeyField.extend({ name: HeaderName }))
    .min(1)
    .max(MAX_KEY_FIELDS),
  parameters: Parameters.optional(),
});

const QueryAuth = z.object({ type: z.literal("query"), parameters: Parameters.min(1) });

/** How a server authenticates its users. A revision stores this, so it holds no secret. */
export const Auth = z.discriminatedUnion("type", [NoAuth, HeaderAuth, QueryAuth, OAuth]).meta({ id: "Auth" });
export type Auth = z.infer<typeof Auth>;

export const AuthInput = z.discriminatedUnion("type", [
  NoAuth,
  HeaderAuth,
  QueryAuth,
  OAuth.extend({ clientSecret: z.string().min(1).max(4000).optional() }),
]);
export type AuthInput = z.infer<typeof AuthInput>;

/**
 * The values of a key, by the name of each header or parameter, or the fields of an OAuth client. The API accepts them
 * and never returns them.
 */
export const Credentials = z.record(KeyName, z.string().trim().min(1).max(8000)).superRefine((values, context) => {
  for (const [name, value] of Object.entries(values)) {
    if (name === "privateKey" || isHeaderValue(value)) continue;
    context.addIssue({ code: "custom", path: [name], message: "bad_header_value" satisfies Reason });
  }
});
export type Credentials = z.infer<typeof Credentials>;
