import { createHash } from "node:crypto";
import { lt } from "drizzle-orm";
import { checkAddress } from "../../platform/address.ts";
import { randomToken } from "../../platform/bytes.ts";
import { commit, database } from "../../platform/database.ts";
import { ApiError } from "../../platform/errors.ts";
import { settingsOf } from "../../platform/settings.ts";
import { audienceOf } from "../audience.ts";
import { presentConsent } from "../credentials.ts";
import { signIns } from "../tables.ts";
import type { Connection } from "../types.ts";
import { SIGN_IN_MS, storeAttempt } from "./attempts.ts";
import { challengeParameter, findChallenge } from "./challenges.ts";
import { chooseClient } from "./clients.ts";
import { discover, type Provider } from "./discovery.ts";

/** An expired sign-in is remembered for this long, so that its callback can still return to the right page. */
const REMEMBERED_MS = 24 * 3_600_000;

/** The provider's page for the user to go to. Throws an `ApiError` that says why there is none. */
export async function startSignIn(
  env: Env,
  connection: Connection,
  { origin, returnTo }: { origin: string; returnTo: string },
  { isSecond = false } = {},
): Promise<string> {
  const { userId, serverId, auth } = connection;
  if (auth.type === "header") {
    throw new ApiError("conflict", `${connection.name} takes a key, not a sign-in.`, {
      hint: "Enter the key in your toolbox.",
    });
  }
  const [challenge, held] = await Promise.all([findChallenge(env, connection), presentConsent(env, connection)]);
  const provider = await discover(env, connection, challenge);
  const { metadata, resource } = provider;
  const url = checkAddress(metadata.authorization_endpoint, { allowLocal: settingsOf(env).ALLOW_LOCAL_SERVERS });
  const sameProvider =
    held?.client.issuer === metadata.issuer && held?.client.tokenEndpoint === metadata.token_endpoint;
  const present = sameProvider ? held : null;
  const scopes = chooseScopes(provider, {
    fixed: (auth.type === "oauth" && auth.scopes) || [],
    challenged: challengeParameter(challenge, "scope")?.match(/\S+/g) ?? [],
    held: present?.scopes ?? [],
    isStepUp: challengeParameter(challenge, "error") === "insufficient_scope",
  });
  const client = await chooseClient(env, connection, provider, {
    present: isSecond ? undefined : present?.client,
    scopes,
  });

  const [state, verifier] = [randomToken(), randomToken()];
  await storeAttempt(env, connection, state, {
    verifier,
    consent: { client, scopes, resource: resource?.resource },
    sendsIssuer: metadata.authorization_response_iss_parameter_supported ?? false,
    isSecond,
  });
  const db = database(env);
  const expiresAt = Date.now() + SIGN_IN_MS;
  await commit(env, [
    db.delete(signIns).where(lt(signIns.expiresAt, Date.now() - REMEMBERED_MS)),
    db.insert(signIns).values({
      state,
      userId,
      serverId,
      audience: audienceOf(connection),
      origin,
      returnTo,
      status: "open",
      expiresAt,
    }),
  ]);

  const parameters = {
    response_type: "code",
    client_id: client.id,
    redirect_uri: client.redirectUri,
    state,
    code_challenge: createHash("sha256").update(verifier).digest("base64url"),
    code_challenge_method: "S256",
    scope: scopes.join(" "),
    resource: resource?.resource,
    // OpenID Connect ignores offline_access without it.
    prompt: scopes.includes("offline_access") && !url.searchParams.has("prompt") && "consent",
  };
  for (const [name, value] of Object.entries(parameters)) if (value) url.searchParams.set(name, value);
  return url.href;
}

/** The owner's scopes, else those that the server asked for, else all that it lists. A step-up only ever adds. */
function chooseScopes(
  { metadata, resource }: Provider,
  { fixed, challenged, held, isStepUp }: { fixed: string[]; challenged: string[]; held: string[]; isStepUp: boolean },
): string[] {
  if (fixed.length > 0) return [...new Set([...fixed, ...held, ...(isStepUp ? challenged : [])])];
  const wanted = [...held, ...(challenged.length > 0 ? challenged : (resource?.scopes_supported ?? []))];
  const offline = wanted.length > 0 && metadata.scopes_supported?.includes("offline_access");
  return [...new Set(offline ? [...wanted, "offline_access"] : wanted)];
}
