import {
  AuthorizationError,
  type AuthRequest,
  authorizationErrorRedirect,
  CimdFetchError,
} from "@cloudflare/workers-oauth-provider";
import type { ConsentDecision, ConsentRequest } from "../contract/gateway.ts";
import { ApiError, apiError } from "../platform/errors.ts";
import { seal, unseal } from "../platform/secrets/seal.ts";
import { settingsOf } from "../platform/settings.ts";
import { truncate } from "../platform/text.ts";
import { addAuthorization } from "./authorizations.ts";
import { createOAuthServer, existingScopes, revokeGrants, type TokenProps } from "./oauth-server.ts";

const SEAL_CONTEXT = ["gateway consent"];
/** How long a consent request stays valid. It leaves the user time to sign up first. */
const CONSENT_TTL_MS = 30 * 60_000;

/**
 * An authorization request that awaits the user's decision. It is sealed into the consent page's URL, so a visitor who
 * is not signed in causes no write.
 */
interface PendingConsent extends ConsentRequest {
  id: string;
  origin: string;
  request: AuthRequest;
}

/** Checks a client's authorization request, and returns the URL that the browser goes to next. */
export async function beginConsent(env: Env, origin: string, search: string): Promise<string> {
  const oauth = createOAuthServer(origin).getOAuthApi(env);
  try {
    const request = await oauth.parseAuthRequest(new Request(`${origin}/oauth/authorize${search}`));
    const { clientName } = await oauth.describeConsent(request);
    const { protocol, host } = new URL(request.redirectUri);
    const pending: PendingConsent = {
      id: crypto.randomUUID(),
      name: truncate(clientName.replace(/[\p{Cc}\p{Cf}]/gu, ""), 100),
      returnsTo: host ? `${protocol}//${host}` : protocol,
      expiresAt: new Date(Date.now() + CONSENT_TTL_MS).toISOString(),
      origin,
      request,
    };
    return `${origin}/connect?request=${await seal(settingsOf(env), SEAL_CONTEXT, JSON.stringify(pending))}`;
  } catch (error) {
    if (error instanceof CimdFetchError) throw clientRefusedError("its metadata document could not be read");
    if (!(error instanceof AuthorizationError)) throw error;
    if (error.redirectTo) return error.redirectTo;
    throw clientRefusedError(error.description);
  }
}

export async function describeConsent(env: Env, sealed: string): Promise<ConsentRequest> {
  const { name, returnsTo, expiresAt } = await unsealConsent(env, sealed);
  return { name, returnsTo, expiresAt };
}

/** Applies the user's decision, and returns the client's redirect URL with the code or the denial. */
export async function decideConsent(
  env: Env,
  userId: string,
  sealed: string,
  { decision }: ConsentDecision,
): Promise<string> {
  const { id: requestId, origin, request, name, returnsTo } = await unsealConsent(env, sealed);
  if (decision === "deny") return authorizationErrorRedirect(request, "access_denied");
  // Each approval has a new id, so that the tokens of a revoked one never fit a later one.
  const props: TokenProps = { authorizationId: crypto.randomUUID() };
  const oauth = createOAuthServer(origin).getOAuthApi(env);
  const scope = existingScopes(request.scope);
  // Installations of one app can share a client id, and one signing in must not sign another out.
  const { redirectTo } = await oauth.completeAuthorization({
    request,
    userId,
    props,
    scope,
    metadata: {},
    revokeExistingGrants: false,
  });
  try {
    await addAuthorization(env, userId, { id: props.authorizationId, requestId, name, returnsTo });
  } catch (error) {
    if (error instanceof ApiError && error.code === "unauthenticated") await revokeGrants(env, origin, userId);
    throw error;
  }
  return redirectTo;
}

async function unsealConsent(env: Env, sealed: string): Promise<PendingConsent> {
  const json = await unseal(settingsOf(env), SEAL_CONTEXT, sealed);
  const pending: PendingConsent | null = json === null ? null : JSON.parse(json);
  if (pending && Date.parse(pending.expiresAt) > Date.now()) return pending;
  throw apiError("consent_expired");
}

function clientRefusedError(reason: string): ApiError {
  return apiError("client_refused", { quote: reason });
}
