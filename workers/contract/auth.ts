import { z } from "zod";
import type { Reason } from "./reasons/explain.ts";

const OAuth = z.object({
  type: z.literal("oauth"),
  clientId: z.string().min(1).max(2000).optional(),
  authorizationEndpoint: z.string().max(2000).optional(),
  tokenEndpoint: z.string().max(2000).optional(),
  scopes: z.array(z.string().min(1).max(500)).max(100).optional(),
  grantType: z.literal("authorization_code").optional(),
});

export const HeaderName = z.string().regex(/^[!#$%&'*+.^_`|~0-9A-Za-z-]{1,100}$/, "bad_header_name" satisfies Reason);

const NoAuth = z.object({ type: z.literal("none") });

const HeaderAuth = z.object({
  type: z.literal("header"),
  headers: z
    .array(z.object({ name: HeaderName, description: z.string().max(500).default("") }))
    .min(1)
    .max(10),
});

/** How a server authenticates its users. A revision stores this, so it holds no secret. */
export const Auth = z.discriminatedUnion("type", [NoAuth, HeaderAuth, OAuth]).meta({ id: "Auth" });
export type Auth = z.infer<typeof Auth>;

export const AuthInput = z.discriminatedUnion("type", [
  NoAuth,
  HeaderAuth,
  OAuth.extend({ clientSecret: z.string().min(1).max(4000).optional() }),
]);
export type AuthInput = z.infer<typeof AuthInput>;

/** Header values by header name. The API accepts them and never returns them. */
export const Credentials = z.record(
  HeaderName,
  z
    .string()
    .trim()
    .min(1)
    .max(8000)
    .regex(/^[\t\x20-\x7e]*$/, "bad_header_value" satisfies Reason),
);
export type Credentials = z.infer<typeof Credentials>;
