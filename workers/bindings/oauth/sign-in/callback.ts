import { and, eq } from "drizzle-orm";
import { inBrowser } from "../../../audit/entries.ts";
import { type Explanation, explain } from "../../../contract/reasons/explain.ts";
import type { SignInError } from "../../../contract/toolboxes/toolbox.ts";
import { DEFAULT_TOOLBOX } from "../../../contract/toolboxes/toolbox-handles.ts";
import { ApiError, logFailure } from "../../../platform/errors.ts";
import { hiddenInUrl } from "../../../platform/secrets/mask.ts";
import { database, retryQuery } from "../../../platform/storage/database.ts";
import { resolveConnections } from "../../connections.ts";
import { eraseCredential, storeTokens } from "../../credentials/credentials.ts";
import { recordStorer } from "../../credentials/rows.ts";
import { credentialScopeOf } from "../../credentials/scope.ts";
import { refreshConnections } from "../../refresh/refresh.ts";
import { signIns } from "../../tables.ts";
import type { Connection } from "../../types.ts";
import { saveChallenge } from "../challenges.ts";
import { quoteRefusal } from "../replies.ts";
import { exchangeCode, revokeTokens } from "../tokens.ts";
import { startSignIn } from "./authorize.ts";
import { refusesConsentPrompt } from "./provider-parameters.ts";
import { readSignInSecrets } from "./secrets.ts";

const REPEAT_WAIT_MS = 20_000;
const REPEAT_POLL_MS = 250;

export type SignIn = typeof signIns.$inferSelect;

interface SignInResult {
  error?: SignInError;
  description?: string;
  cause?: Explanation;
  /** A new authorization URL, when the sign-in must be started over. */
  retryUrl?: string;
}

export function findSignIn(env: Env, state: string): Promise<SignIn | undefined> {
  return retryQuery(() => database(env).select().from(signIns).where(eq(signIns.state, state)).get());
}

/**
 * Handles the authorization response for a sign-in that the caller started. Only the first request exchanges the code.
 * A repeated request waits for the first one's result.
 */
export async function finishSignIn(
  env: Env,
  signIn: SignIn,
  slug: string,
  response: URLSearchParams,
): Promise<SignInResult> {
  // A user's credential is the same in all of their toolboxes, and a connection by slug needs no item.
  const requester = { callerId: signIn.userId, toolboxHandle: signIn.toolbox ?? DEFAULT_TOOLBOX };
  const [connection] = await resolveConnections(env, requester, [slug]);
  if (!connection || !isStillFor(signIn, connection)) return { error: "invalid_state" };
  if (signIn.status === "open" && Date.now() >= signIn.expiresAt) return { error: "invalid_state" };
  const [claimed] = await database(env)
    .update(signIns)
    .set({ status: "claimed" })
    .where(and(eq(signIns.state, signIn.state), eq(signIns.status, "open")))
    .returning({ state: signIns.state });
  if (!claimed) return waitForResult(env, signIn.state);
  return redeemAndRecord(env, connection, signIn, response);
}

/** Whether a sign-in's server and holder are as when it began, and its user may still connect for that holder. */
function isStillFor({ serverId, audience, teamId }: SignIn, connection: Connection): boolean {
  const isSameHolder = teamId
    ? connection.holderId === teamId && connection.mayChange
    : connection.credential === "own";
  return isSameHolder && connection.serverId === serverId && credentialScopeOf(connection) === audience;
}

async function redeemAndRecord(
  env: Env,
  connection: Connection,
  signIn: SignIn,
  response: URLSearchParams,
): Promise<SignInResult> {
  const result = await redeemCode(env, connection, signIn, response).catch((error: unknown): SignInResult => {
    if (error instanceof ApiError) return tokenFailure(error.explanation);
    logFailure("A sign-in failed", error);
    return tokenFailure(explain("storage_failed"));
  });
  const status = result.error ?? "connected";
  await retryQuery(() => database(env).update(signIns).set({ status }).where(eq(signIns.state, signIn.state)));
  return result;
}

async function redeemCode(
  env: Env,
  connection: Connection,
  signIn: SignIn,
  response: URLSearchParams,
): Promise<SignInResult> {
  const secrets = await readSignInSecrets(env, connection, signIn.state);
  if (!secrets) return { error: "invalid_state" };
  const { consent, verifier, sendsIssuer } = secrets;
  const { client } = consent;
  const iss = response.get("iss");
  if (iss === null ? sendsIssuer : client.issuer !== undefined && iss !== client.issuer) {
    return { error: "issuer_mismatch" };
  }
  const [code, errorCode] = [response.get("code"), response.get("error")];
  const urlSecrets = hiddenInUrl(connection);
  const quote = quoteRefusal(Object.fromEntries(response), [...urlSecrets, client.secret, verifier, code ?? ""]);
  if (secrets.addedPrompt && refusesConsentPrompt(response)) {
    const retryUrl = await startSignIn(env, connection, signIn, { isSecond: secrets.isSecond, mayPrompt: false });
    return { ...tokenFailure(explainMissingCode(errorCode, quote)), retryUrl };
  }
  if (errorCode === "access_denied") {
    return { ...(quote && tokenFailure(explainMissingCode(errorCode, quote))), error: "access_denied" };
  }
  const exchanged =
    code && !errorCode
      ? await exchangeCode(env, consent, { code, verifier }, urlSecrets)
      : { error: errorCode, cause: explainMissingCode(errorCode, quote) };

  if (!("tokens" in exchanged) || !exchanged.tokens) {
    const failed = tokenFailure(exchanged.cause);
    if (exchanged.error !== "invalid_client" || client.ownedBy || secrets.isSecond) return failed;
    // The provider has purged the client that Madang registered.
    return { ...failed, retryUrl: await startSignIn(env, connection, signIn, { isSecond: true }) };
  }
  const disconnected = !(await findSignIn(env, signIn.state));
  if (disconnected || !(await storeTokens(env, inBrowser(signIn.userId), connection, exchanged.tokens))) {
    await revokeTokens(env, exchanged.tokens);
    return { error: "invalid_state" };
  }
  // A disconnect may have come between the check above and the storing.
  if (!(await findSignIn(env, signIn.state))) {
    await eraseCredential(env, connection);
    return { error: "invalid_state" };
  }
  await Promise.all([saveChallenge(env, connection, null), recordStorer(env, connection)]);
  const connected = await resolveConnections(env, connection, [connection.slug]);
  await refreshConnections(env, connected);
  return {};
}

function tokenFailure(cause: Explanation): SignInResult {
  return { error: "token_failed", description: cause.message, cause };
}

function explainMissingCode(error: string | null, quote: string): Explanation {
  return error?.match(/^\w{1,40}$/)
    ? explain("oauth_authorization_failed", { error, quote })
    : explain("oauth_code_missing", { quote });
}

async function waitForResult(env: Env, state: string): Promise<SignInResult> {
  for (let waited = 0; waited < REPEAT_WAIT_MS; waited += REPEAT_POLL_MS) {
    const status = (await findSignIn(env, state))?.status ?? "invalid_state";
    if (status === "connected") return {};
    if (status !== "open" && status !== "claimed") return { error: status };
    await scheduler.wait(REPEAT_POLL_MS);
  }
  return { error: "token_failed" };
}
