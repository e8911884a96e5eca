import { eq } from "drizzle-orm";
import type { Credentials } from "../contract/auth.ts";
import type { Challenge } from "../mcp/types.ts";
import { database } from "../platform/database.ts";
import { ApiError, logFailure } from "../platform/errors.ts";
import { acrossRestarts } from "../platform/objects.ts";
import { servers } from "../registry/tables.ts";
import { audienceOf, type Destination, matchHeaders } from "./audience.ts";
import type { Access, Grant } from "./grant.ts";
import type { Consent, Tokens } from "./oauth/tokens.ts";
import { bindings, isBindingOf } from "./tables.ts";
import { type Claim, credentialKey, type Holder, headersOf, isDueForRefresh, openCredential } from "./vault.ts";

/** A user, a server, and the revision's endpoint and auth settings. A `Connection` is one. */
export interface Target extends Holder, Destination {}

/** Every method of a Grant is safe to repeat. */
function askGrant<Answer>(
  env: Env,
  { userId, serverId }: Holder,
  ask: (grant: DurableObjectStub<Grant>) => Promise<Answer>,
): Promise<Answer> {
  return acrossRestarts(() => ask(env.GRANT.getByName(`${userId}:${serverId}`)));
}

function claimOf(target: Target): Claim {
  return { userId: target.userId, serverId: target.serverId, audience: audienceOf(target) };
}

/** Call it once the binding exists: without one, nothing is kept and the answer is false. */
export function storeCredentials(env: Env, target: Target, given: Credentials): Promise<boolean> {
  const headers = matchHeaders(target.auth, given);
  return askGrant(env, target, (grant) => grant.save(claimOf(target), { headers }));
}

export function storeTokens(env: Env, target: Target, tokens: Tokens): Promise<boolean> {
  return askGrant(env, target, (grant) => grant.save(claimOf(target), { tokens }));
}

export function presentConsent(env: Env, target: Target): Promise<Consent | null> {
  return askGrant<Consent | null>(env, target, (grant) => grant.consent(claimOf(target)));
}

/** From the Grant, which refreshes tokens that are about to expire or are the `rejected` generation. Never rejects. */
export function newestAccess(env: Env, target: Target, rejected?: number): Promise<Access> {
  return askGrant<Access>(env, target, (grant) => grant.access(claimOf(target), rejected)).catch((error: unknown) => {
    logFailure("A credential could not be read", error);
    return { kind: "failed", message: "Madang's own storage did not answer." };
  });
}

/**
 * The usual read: a generation's own KV key, whose value never changes. KV may go on serving a deleted key for a
 * minute, so the binding's row is read beside it, and a disconnect or a new key holds from the next call on.
 */
export async function cachedAccess(env: Env, target: Target, generation: number): Promise<Access | null> {
  try {
    const [sealed, row] = await Promise.all([
      env.KV.get(credentialKey(target, generation)),
      database(env)
        .select({ generation: bindings.generation, serverId: servers.id })
        .from(bindings)
        .leftJoin(servers, eq(servers.id, bindings.serverId))
        .where(isBindingOf(target))
        .get(),
    ]);
    // A deleted server's credential may still be waiting to be erased.
    if (row?.serverId === null) return { kind: "missing" };
    const credential = row?.generation === generation && (await openCredential(env, claimOf(target), sealed));
    if (!credential || isDueForRefresh(credential)) return null;
    return { kind: "ready", generation, headers: headersOf(credential), refreshed: false };
  } catch {
    // The Grant needs neither store.
    return null;
  }
}

/** Inspects with the user's credential, if they have one that fits, and once more if a 401 is cured by a refresh. */
export async function withCredential<Answer extends { challenge: Challenge | null }>(
  env: Env,
  target: Target,
  inspect: (headers?: Credentials) => Promise<Answer>,
): Promise<Answer> {
  const access = await newestAccess(env, target);
  if (access.kind === "failed") throw new ApiError("unavailable", `Your credential is not ready. ${access.message}`);
  if (access.kind === "missing") return inspect();
  const answer = await inspect(access.headers);
  if (answer.challenge?.status !== 401 || access.refreshed) return answer;
  const newer = await newestAccess(env, target, access.generation);
  return newer.kind === "ready" && newer.generation !== access.generation ? inspect(newer.headers) : answer;
}

export function forgetCredential(env: Env, { userId, serverId }: Holder): Promise<void> {
  return askGrant(env, { userId, serverId }, (grant) => grant.erase({ userId, serverId }));
}
