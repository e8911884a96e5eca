import { inspect } from "../../mcp/inspect.ts";
import { database, retrying } from "../../platform/database.ts";
import { logFailure } from "../../platform/errors.ts";
import { endpointOf } from "../../registry/endpoint.ts";
import { audienceOf } from "../audience.ts";
import { bindings, isBindingOf } from "../tables.ts";
import type { Connection } from "../types.ts";

/** Without the look-behind, a server's one long word would be read again from each of its letters. */
const PARAMETER = /(?<![\w-])([\w-]+) *= *(?:"((?:[^"\\]|\\.)*)"|([^\s,]+))/g;

/** Keeps how the server asked for a sign-in, or forgets it. Never rejects: a sign-in can start without it. */
export async function noteChallenge(
  env: Env,
  connection: Connection,
  asked: { wwwAuthenticate: string | null } | null,
): Promise<void> {
  const challenge = asked && { audience: audienceOf(connection), wwwAuthenticate: asked.wwwAuthenticate };
  try {
    await database(env).update(bindings).set({ challenge }).where(isBindingOf(connection));
  } catch (error) {
    logFailure("A server's challenge was not noted", error);
  }
}

/** A parameter of a WWW-Authenticate header. */
export function challengeParameter(wwwAuthenticate: string | null, name: string): string | undefined {
  for (const [, key, quoted, bare] of wwwAuthenticate?.matchAll(PARAMETER) ?? []) {
    if (key?.toLowerCase() === name) return quoted?.replace(/\\(.)/g, "$1") ?? bare;
  }
  return undefined;
}

/** The WWW-Authenticate that the user last met, or else the one that a request without credentials gets now. */
export async function findChallenge(env: Env, connection: Connection): Promise<string | null> {
  const row = await retrying(() =>
    database(env).select({ challenge: bindings.challenge }).from(bindings).where(isBindingOf(connection)).get(),
  );
  if (row?.challenge?.audience === audienceOf(connection)) return row.challenge.wwwAuthenticate;
  const { challenge } = await inspect({ ...endpointOf(env, connection.url), protocol: connection.protocol });
  return challenge?.wwwAuthenticate ?? null;
}
