import { createHash } from "node:crypto";
import { lt } from "drizzle-orm";
import { commitForUser } from "../../../accounts/users.ts";
import { takesClient, takesKey } from "../../../contract/credentials/keys.ts";
import { removeParameters } from "../../../contract/credentials/url-keys.ts";
import { explain } from "../../../contract/reasons/explain.ts";
import { randomToken } from "../../../platform/bytes.ts";
import { ApiError, apiError } from "../../../platform/errors.ts";
import { checkAddress } from "../../../platform/outbound/address.ts";
import { createMask, hiddenInUrl, type Mask, maskExplanation } from "../../../platform/secrets/mask.ts";
import { addressRulesOf } from "../../../platform/settings.ts";
import { database } from "../../../platform/storage/database.ts";
import { currentConsent } from "../../credentials/credentials.ts";
import { credentialScopeOf } from "../../credentials/scope.ts";
import { signIns } from "../../tables.ts";
import { createDefaultToolboxStatement, requireMayChange } from "../../toolbox/toolboxes.ts";
import type { Connection } from "../../types.ts";
import { challengeParameter, findChallenge } from "../challenges.ts";
import { chooseClient } from "../clients.ts";
import { type AuthorizationServer, discoverAuthorizationServer } from "../discovery.ts";
import { offlineParameters } from "./provider-parameters.ts";
import { SIGN_IN_TTL_MS, storeSignInSecrets } from "./secrets.ts";

/** An expired sign-in is remembered for this long, so that its callback can still return to the right page. */
const EXPIRED_RETENTION_MS = 24 * 3_600_000;

/** The page of the app where a sign-in ends. */
interface SignInReturn {
  origin: string;
  returnTo: string;
}

/** Starts an OAuth sign-in and returns the authorization URL. Throws an `ApiError` that says why it cannot start. */
export async function startSignIn(
  env: Env,
  connection: Connection,
  { origin, returnTo }: SignInReturn,
  { isSecond = false, mayPrompt = true } = {},
): Promise<string> {
  const mask = createMask(hiddenInUrl(connection));
  try {
    return await openSignIn(env, connection, { origin, returnTo, isSecond, mayPrompt }, mask);
  } catch (error) {
    if (!(error instanceof ApiError)) throw error;
    const masked = maskExplanation(error.explanation, mask);
    throw masked.message === error.message && masked.hint === error.explanation.hint
      ? error
      : new ApiError({ code: error.code, ...masked });
  }
}

async function openSignIn(
  env: Env,
  connection: Connection,
  { origin, returnTo, isSecond, mayPrompt }: SignInReturn & { isSecond: boolean; mayPrompt: boolean },
  mask: Mask,
): Promise<string> {
  const { callerId, serverId, auth, credential, teamId } = connection;
  if (credential === "shared") requireMayChange(connection);
  if (takesKey(auth) || takesClient(auth)) {
    throw apiError("takes_key_not_sign_in", { server: connection.name });
  }
  const [challenge, consent] = await Promise.all([findChallenge(env, connection), currentConsent(env, connection)]);
  const provider = await discoverAuthorizationServer(env, connection, challenge);
  const { metadata, resource } = provider;
  // The user's browser is sent to this URL, so the server's metadata must not bring a key of its own URL into it.
  const holdsKey = (text: string) => mask(text) !== text;
  const endpoint = removeParameters(metadata.authorization_endpoint, ({ value }) => holdsKey(value));
  const url = checkAddress(endpoint, addressRulesOf(env));
  const sameProvider =
    consent?.client.issuer === metadata.issuer && consent?.client.tokenEndpoint === metadata.token_endpoint;
  const reusable = sameProvider ? consent : null;
  const scopes = chooseScopes(provider, {
    configured: (auth.type === "oauth" && auth.scopes) || [],
    challenged: challengeParameter(challenge, "scope")?.match(/\S+/g) ?? [],
    granted: reusable?.scopes ?? [],
    isStepUp: challengeParameter(challenge, "error") === "insufficient_scope",
  });
  const client = await chooseClient(env, connection, provider, {
    current: isSecond ? undefined : reusable?.client,
    scopes,
  });
  if ([url.pathname, url.search, url.hash, client.id, ...scopes].some(holdsKey)) {
    throw apiError("oauth_metadata_invalid", { cause: explain("oauth_page_holds_key") });
  }

  const declared = (auth.type === "oauth" && auth.authorizationParams) || {};
  const isLeftToMadang = (name: string) =>
    !url.searchParams.has(name) && !Object.hasOwn(declared, name) && (mayPrompt || name !== "prompt");
  const added = Object.fromEntries(
    Object.entries(offlineParameters(url, scopes)).filter(([name]) => isLeftToMadang(name)),
  );

  const [state, verifier] = [randomToken(), randomToken()];
  await storeSignInSecrets(env, connection, state, {
    verifier,
    consent: { client, scopes, resource: resource?.resource },
    sendsIssuer: metadata.authorization_response_iss_parameter_supported ?? false,
    isSecond,
    addedPrompt: "prompt" in added,
  });
  const db = database(env);
  const expiresAt = Date.now() + SIGN_IN_TTL_MS;
  await commitForUser(env, callerId, [
    db.delete(signIns).where(lt(signIns.expiresAt, Date.now() - EXPIRED_RETENTION_MS)),
    createDefaultToolboxStatement(env, callerId),
    db.insert(signIns).values({
      state,
      userId: callerId,
      serverId,
      audience: credentialScopeOf(connection),
      origin,
      returnTo,
      status: "open",
      expiresAt,
      toolbox: teamId && connection.toolboxHandle,
      teamId: credential === "shared" ? teamId : null,
    }),
  ]);

  const parameters = {
    ...added,
    ...declared,
    response_type: "code",
    client_id: client.id,
    redirect_uri: client.redirectUri,
    state,
    code_challenge: createHash("sha256").update(verifier).digest("base64url"),
    code_challenge_method: "S256",
    scope: scopes.join(" "),
    resource: resource && !holdsKey(resource.resource) && resource.resource,
  };
  for (const [name, value] of Object.entries(parameters)) if (value) url.searchParams.set(name, value);
  return url.href;
}

/**
 * Chooses the scopes to request: those that the owner configured, else those in the server's challenge, else all that
 * the server lists. Scopes that are already granted are kept, so a step-up only ever adds.
 */
function chooseScopes(
  { metadata, resource }: AuthorizationServer,
  {
    configured,
    challenged,
    granted,
    isStepUp,
  }: { configured: string[]; challenged: string[]; granted: string[]; isStepUp: boolean },
): string[] {
  if (configured.length > 0) return [...new Set([...configured, ...granted, ...(isStepUp ? challenged : [])])];
  const wanted = [...granted, ...(challenged.length > 0 ? challenged : (resource?.scopes_supported ?? []))];
  const offline = wanted.length > 0 && metadata.scopes_supported?.includes("offline_access");
  return [...new Set(offline ? [...wanted, "offline_access"] : wanted)];
}
