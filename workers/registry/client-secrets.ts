import { and, eq, ne, notExists, or, type SQL, sql } from "drizzle-orm";
import type { Snapshot } from "../contract/servers.ts";
import { database, retrying, type Statement } from "../platform/database.ts";
import { seal, unseal } from "../platform/seal.ts";
import { settingsOf } from "../platform/settings.ts";
import { clientSecrets, reviews, revisions, servers } from "./tables.ts";

/** A server as one revision has it. A connection is one. */
type Client = Pick<Snapshot, "url" | "auth"> & { serverId: string };

/** Whom a secret may be sent to. A token endpoint that is left to discovery is only as fixed as the server's URL. */
function recipientOf({ url, auth }: Client): string {
  if (auth.type !== "oauth" || !auth.clientId) return "";
  return JSON.stringify([auth.clientId, auth.tokenEndpoint ?? { discoveredFrom: url }]);
}

/** `recipientOf` in SQL: whether the secret in scope is for the revision in scope. */
const isForRevision = sql`${clientSecrets.audience} ->> 0 = ${revisions.auth} ->> 'clientId' and coalesce(
  ${clientSecrets.audience} ->> 1 = ${revisions.auth} ->> 'tokenEndpoint',
  ${clientSecrets.audience} ->> '$[1].discoveredFrom' = ${revisions.url})`;

const scopeOf = (client: Client) => ["client secret", client.serverId, recipientOf(client)];

export function isSecretOf(client: Client): SQL | undefined {
  return and(eq(clientSecrets.serverId, client.serverId), eq(clientSecrets.audience, recipientOf(client)));
}

/** The OAuth client secret that the owner gave for exactly this client id and token endpoint, if there is one. */
export async function readClientSecret(env: Env, client: Client): Promise<string | null> {
  const row = await retrying(() => database(env).select().from(clientSecrets).where(isSecretOf(client)).get());
  return row ? unseal(settingsOf(env), scopeOf(client), row.sealed) : null;
}

/** Follows the writes that give the latest revision this client. A secret replaces the one for the same recipient. */
export async function keepClientSecret(env: Env, client: Client, secret: string | undefined): Promise<Statement[]> {
  const { serverId } = client;
  if (secret === undefined) return [dropUnusedSecrets(env, serverId)];
  const sealed = await seal(settingsOf(env), scopeOf(client), secret);
  return [
    database(env)
      .insert(clientSecrets)
      .values({ serverId, audience: recipientOf(client), sealed })
      .onConflictDoUpdate({ target: [clientSecrets.serverId, clientSecrets.audience], set: { sealed } }),
    dropUnusedSecrets(env, serverId),
  ];
}

/**
 * Ends a batch that may put a revision out of use. In use are the latest, the pending and the approved revision, which
 * a suspended server may get back and an unpublished one cannot. It decides in SQL, as edits and reviews can cross.
 */
export function dropUnusedSecrets(env: Env, serverId: string): Statement {
  const db = database(env);
  const isInUse = or(
    eq(revisions.number, servers.latestRevision),
    and(eq(revisions.number, reviews.revision), eq(reviews.status, "pending")),
    and(eq(revisions.number, servers.approvedRevision), ne(servers.status, "draft")),
  );
  const needing = db
    .select({ number: revisions.number })
    .from(servers)
    .leftJoin(reviews, eq(reviews.id, servers.reviewId))
    .innerJoin(revisions, eq(revisions.serverId, servers.id))
    .where(and(eq(servers.id, serverId), isInUse, isForRevision));
  return db.delete(clientSecrets).where(and(eq(clientSecrets.serverId, serverId), notExists(needing)));
}
