import { inspect } from "../../mcp/inspection/inspect.ts";
import { logFailure } from "../../platform/errors.ts";
import { database, retryQuery } from "../../platform/storage/database.ts";
import { createEndpoint } from "../../registry/endpoint.ts";
import { isRowOf, writeCredentialRow } from "../credentials/rows.ts";
import { credentialScopeOf } from "../credentials/scope.ts";
import { credentials } from "../tables.ts";
import type { Connection } from "../types.ts";

/**
 * Matches a parameter of a WWW-Authenticate header. Without the look-behind, a long word would be scanned again from
 * each of its letters.
 */
const PARAMETER = /(?<![\w-])([\w-]+) *= *(?:"((?:[^"\\]|\\.)*)"|([^\s,]+))/g;

/** Saves the server's challenge to the holder, or clears it. It never rejects, since a sign-in can start without it. */
export async function saveChallenge(
  env: Env,
  connection: Connection,
  received: { wwwAuthenticate: string | null } | null,
): Promise<void> {
  const challenge = received && { audience: credentialScopeOf(connection), wwwAuthenticate: received.wwwAuthenticate };
  try {
    await writeCredentialRow(env, connection, { challenge });
  } catch (error) {
    logFailure("A server's challenge was not noted", error);
  }
}

/** Reads one parameter of a WWW-Authenticate header. */
export function challengeParameter(wwwAuthenticate: string | null, name: string): string | undefined {
  for (const [, key, quoted, bare] of wwwAuthenticate?.matchAll(PARAMETER) ?? []) {
    if (key?.toLowerCase() === name) return quoted?.replace(/\\(.)/g, "$1") ?? bare;
  }
  return undefined;
}

/** Returns the saved WWW-Authenticate header, or else the one that a request without credentials gets now. */
export async function findChallenge(env: Env, connection: Connection): Promise<string | null> {
  const row = await retryQuery(() =>
    database(env).select({ challenge: credentials.challenge }).from(credentials).where(isRowOf(connection)).get(),
  );
  if (row?.challenge?.audience === credentialScopeOf(connection)) return row.challenge.wwwAuthenticate;
  const { url, protocol, pinnedProtocol } = connection;
  const { challenge } = await inspect({ ...createEndpoint(env, url), protocol, pinnedProtocol });
  return challenge?.wwwAuthenticate ?? null;
}
