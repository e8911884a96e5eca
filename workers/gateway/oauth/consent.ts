import {
  AuthorizationError,
  type AuthRequest,
  authorizationErrorRedirect,
  CimdFetchError,
} from "@cloudflare/workers-oauth-provider";
import type { UserPrincipal } from "../../access/principal.ts";
import { requireNoExpiry } from "../../access/token-limits.ts";
import { findToolbox, resolveToolbox } from "../../bindings/toolbox/toolboxes.ts";
import type { ConsentDecision, ConsentRequest } from "../../contract/toolboxes/gateway.ts";
import { DEFAULT_TOOLBOX } from "../../contract/toolboxes/toolbox-handles.ts";
import { ApiError, apiError } from "../../platform/errors.ts";
import { seal, unseal } from "../../platform/secrets/seal.ts";
import { settingsOf } from "../../platform/settings.ts";
import { truncate } from "../../platform/text.ts";
import { addAuthorization } from "./authorizations.ts";
import { createOAuthServer, existingScopes, revokeGrants, type TokenProps, takeEndpoint } from "./oauth-server.ts";

const SEAL_CONTEXT = ["gateway consent"];
/** How long a consent request stays valid. It leaves the user time to sign up first. */
const CONSENT_TTL_MS = 30 * 60_000;

/**
 * An authorization request that awaits the user's decision. It is sealed into the consent page's URL, so a visitor who
 * is not signed in causes no write.
 */
interface PendingConsent extends Omit<ConsentRequest, "toolbox"> {
  id: string;
  /** The handle in the URL that the client asked for. `/mcp` has none. */
  toolbox?: string;
  origin: string;
  request: AuthRequest;
}

/** Checks a client's authorization request, and returns the URL that the browser goes to next. */
export async function beginConsent(env: Env, origin: string, search: string): Promise<string> {
  const oauth = createOAuthServer(origin).getOAuthApi(env);
  const query = new URLSearchParams(search);
  const endpoint = takeEndpoint(origin, query);
  try {
    const request = await oauth.parseAuthRequest(new Request(`${origin}/oauth/authorize?${query}`));
    const { clientName } = await oauth.describeConsent(request);
    const { protocol, host } = new URL(request.redirectUri);
    const pending: PendingConsent = {
      id: crypto.randomUUID(),
      name: truncate(clientName.replace(/[\p{Cc}\p{Cf}]/gu, ""), 100),
      returnsTo: host ? `${protocol}//${host}` : protocol,
      toolbox: endpoint?.toolbox,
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

export async function describeConsent(env: Env, userId: string, sealed: string): Promise<ConsentRequest> {
  const { name, returnsTo, toolbox = DEFAULT_TOOLBOX, expiresAt } = await unsealConsent(env, sealed);
  const found = await findToolbox(env, userId, toolbox);
  return { name, returnsTo, toolbox: { id: toolbox, name: found?.name ?? null }, expiresAt };
}

/** Applies the user's decision, and returns the client's redirect URL with the code or the denial. */
export async function decideConsent(
  env: Env,
  principal: UserPrincipal,
  sealed: string,
  { decision }: ConsentDecision,
): Promise<string> {
  const { id: requestId, origin, request, name, returnsTo, toolbox: wanted } = await unsealConsent(env, sealed);
  if (decision === "deny") return authorizationErrorRedirect(request, "access_denied");
  requireNoExpiry(principal);
  const { callerId: userId, toolboxHandle: toolbox } = await resolveToolbox(env, principal, wanted);
  // Each approval has a new id, so that the tokens of a revoked one never fit a later one.
  const props: TokenProps = { authorizationId: crypto.randomUUID(), toolbox };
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
    await addAuthorization(env, principal, { id: props.authorizationId, requestId, name, returnsTo, toolbox });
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
