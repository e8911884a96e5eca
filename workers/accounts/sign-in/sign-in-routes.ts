import type { Context } from "hono";
import { z } from "zod";
import { type ApiEnv, createApi, defineRoute } from "../../api/define-route.ts";
import type { ErrorBody, ErrorCode } from "../../contract/errors.ts";
import { explain, type PlainReason } from "../../contract/reasons/explain.ts";
import { SIGN_IN_ROUTES } from "../../contract/routes/accounts/sign-in.ts";
import { apiError, invalidField } from "../../platform/errors.ts";
import { settingsOf } from "../../platform/settings.ts";
import { isRestoring } from "../../platform/storage/restore-lock.ts";
import { findSessionPrincipal } from "../identify.ts";
import { dropUnfinishedSignUp } from "../users.ts";
import { ADMISSION_ERRORS, mayUsePassword } from "./admission.ts";
import { configuredProviders } from "./sign-in-providers.ts";

export const signInRoutes = createApi(SIGN_IN_ROUTES);

defineRoute(signInRoutes, "POST /sign-up/email", async ({ c, body }) => {
  // A user whose login has yet to be restored would look like an unfinished sign-up.
  if (!(await isRestoring(c.env))) await dropUnfinishedSignUp(c.env, body.email);
  return forwardToBetterAuth(c, body);
});

defineRoute(signInRoutes, "POST /sign-in/email", ({ c, body }) => forwardToBetterAuth(c, body));

defineRoute(signInRoutes, "POST /change-password", async ({ c, body }) => {
  const { user } = await findSessionPrincipal(c);
  if (user && !mayUsePassword(c.env, user)) throw apiError("passwords_off");
  return forwardToBetterAuth(c, body, { withoutSession: !user });
});

defineRoute(signInRoutes, "POST /reset-password", ({ c, body }) => forwardToBetterAuth(c, body));

defineRoute(signInRoutes, "POST /sign-in/social", async ({ c, body }) => {
  const client = configuredProviders(settingsOf(c.env)).find(({ id }) => id === body.provider);
  if (!client) throw invalidField("provider", "provider_not_configured");
  const response = await forwardToBetterAuth(c, body, { provider: client.id });
  // better-auth drops a provider whose discovery fails, and then reports it as unknown.
  if (response.status !== 404) return response;
  throw apiError("sign_in_provider_down", { provider: client.name });
});

defineRoute(signInRoutes, "GET /callback/{provider}", ({ c, params }) =>
  forwardToBetterAuth(c, undefined, { provider: params.provider }),
);

defineRoute(signInRoutes, "GET /get-session", async ({ c }) =>
  forwardToBetterAuth(c, undefined, { withoutSession: !(await findSessionPrincipal(c)).user }),
);

defineRoute(signInRoutes, "POST /sign-out", ({ c }) => forwardToBetterAuth(c, {}));

interface ForwardOptions {
  provider?: string;
  /** Keeps the cookie from better-auth, which would accept that of a deactivated user. */
  withoutSession?: boolean;
}

/** Passes a request on with its parsed body, which has only the fields that the route declares. */
async function forwardToBetterAuth(
  c: Context<ApiEnv>,
  body?: object,
  { provider, withoutSession }: ForwardOptions = {},
): Promise<Response> {
  const { handleAuthRequest } = await import("./better-auth.ts");
  const headers = new Headers(c.req.raw.headers);
  headers.set("content-type", "application/json");
  headers.delete("content-length");
  if (withoutSession) headers.delete("cookie");
  // Node's fetch sends this header, so better-auth would take it for a browser. A browser's POST always has an Origin.
  if (c.req.method === "POST" && !headers.has("origin")) headers.delete("sec-fetch-mode");
  const request = new Request(c.req.url, { method: c.req.method, headers, body: JSON.stringify(body) });
  const response = await handleAuthRequest(c.env, request, provider);
  response.headers.set("cache-control", "no-store");
  return response.status < 400 ? response : withApiError(response);
}

const BetterAuthError = z
  .object({ code: z.string(), message: z.string() })
  .catch({ code: "FAILED", message: "Madang could not finish this request." });

const CODE_BY_STATUS: Record<number, ErrorCode> = {
  400: "invalid_request",
  401: "unauthenticated",
  403: "forbidden",
  404: "not_found",
};

const REASON_BY_AUTH_CODE: Record<string, PlainReason> = {
  ...ADMISSION_ERRORS,
  INVALID_EMAIL_OR_PASSWORD: "wrong_email_or_password",
  INVALID_PASSWORD: "wrong_password",
  INVALID_EMAIL: "not_an_email",
  USER_ALREADY_EXISTS_USE_ANOTHER_EMAIL: "email_taken",
  INVALID_TOKEN: "reset_link_invalid",
  CREDENTIAL_ACCOUNT_NOT_FOUND: "no_password",
  INVALID_CALLBACK_URL: "return_url_refused",
  INVALID_ERROR_CALLBACK_URL: "return_url_refused",
  INVALID_ORIGIN: "sign_in_origin_refused",
  MISSING_OR_NULL_ORIGIN: "sign_in_origin_refused",
  UNAUTHORIZED: "not_signed_in",
  FAILED: "internal_error",
};

/** Adds the API's usual `error` field to a better-auth error, and keeps the fields that its clients expect. */
async function withApiError(response: Response): Promise<Response> {
  const authError = BetterAuthError.parse(await response.json().catch(() => null));
  const code = authError.code.startsWith("USER_ALREADY_EXISTS")
    ? "conflict"
    : (CODE_BY_STATUS[response.status] ?? "internal");
  const known = REASON_BY_AUTH_CODE[authError.code];
  const { reason, values } = known ? explain(known) : explain("sign_in_failed", { code: authError.code });
  const error: ErrorBody["error"] = {
    code,
    reason,
    values,
    message: authError.message,
    details: { reason: authError.code },
  };
  return Response.json({ ...authError, error }, response);
}
