import { and, eq, ne, notExists, or, type SQL, sql } from "drizzle-orm";
import type { Snapshot } from "../../contract/market/servers.ts";
import { seal, unseal } from "../../platform/secrets/seal.ts";
import { settingsOf } from "../../platform/settings.ts";
import { database, retryQuery, type Statement } from "../../platform/storage/database.ts";
import { clientSecrets, reviews, revisions, servers } from "../tables.ts";

/** Identifies a server's OAuth client by the URL and auth settings of one revision. A `Connection` fits this type. */
type OAuthClientRef = Pick<Snapshot, "url" | "auth"> & { serverId: string };

/**
 * Names the client id and token endpoint that a secret may be sent to. If the token endpoint is left to discovery, the
 * server's URL takes its place. The result is stored in the `audience` column, and is part of the sealing scope.
 */
function recipientOf({ url, auth }: OAuthClientRef): string {
  if (auth.type !== "oauth" || !auth.clientId) return "";
  return JSON.stringify([auth.clientId, auth.tokenEndpoint ?? { discoveredFrom: url }]);
}

/** The SQL form of `recipientOf`: whether the query's `clientSecrets` row is for its `revisions` row. */
const isForRevision = sql`${clientSecrets.audience} ->> 0 = ${revisions.auth} ->> 'clientId' and coalesce(
  ${clientSecrets.audience} ->> 1 = ${revisions.auth} ->> 'tokenEndpoint',
  ${clientSecrets.audience} ->> '$[1].discoveredFrom' = ${revisions.url})`;

const sealingScopeOf = (client: OAuthClientRef) => ["client secret", client.serverId, recipientOf(client)];

export function isSecretForClient(client: OAuthClientRef): SQL | undefined {
  return and(eq(clientSecrets.serverId, client.serverId), eq(clientSecrets.audience, recipientOf(client)));
}

/** The OAuth client secret that the owner gave for exactly this client id and token endpoint, if there is one. */
export async function readClientSecret(env: Env, client: OAuthClientRef): Promise<string | null> {
  const row = await retryQuery(() => database(env).select().from(clientSecrets).where(isSecretForClient(client)).get());
  return row ? unseal(settingsOf(env), sealingScopeOf(client), row.sealed) : null;
}

/** Stores a client secret if one is given, in place of any for the same recipient. */
export async function storeClientSecretStatements(
  env: Env,
  client: OAuthClientRef,
  secret?: string,
): Promise<Statement[]> {
  if (secret === undefined) return [];
  const sealed = await seal(settingsOf(env), sealingScopeOf(client), secret);
  return [
    database(env)
      .insert(clientSecrets)
      .values({ serverId: client.serverId, audience: recipientOf(client), sealed })
      .onConflictDoUpdate({ target: [clientSecrets.serverId, clientSecrets.audience], set: { sealed } }),
  ];
}

/**
 * Deletes the client secrets that no revision in use needs. Every transition ends with it.
 * The revisions in use are the latest, the one pending review, and the approved one. The approved one counts while the
 * server is published or suspended, since a suspended server may get it back and an unpublished one cannot. The
 * decision is made in SQL, because an edit and a review can run at the same time.
 */
export function deleteUnusedSecretsStatement(env: Env, serverId: string): Statement {
  const db = database(env);
  const isInUse = or(
    eq(revisions.number, servers.latestRevision),
    and(eq(revisions.number, reviews.revision), eq(reviews.status, "pending")),
    and(eq(revisions.number, servers.approvedRevision), ne(servers.status, "draft")),
  );
  const revisionsUsingSecret = db
    .select({ number: revisions.number })
    .from(servers)
    .leftJoin(reviews, eq(reviews.id, servers.reviewId))
    .innerJoin(revisions, eq(revisions.serverId, servers.id))
    .where(and(eq(servers.id, serverId), isInUse, isForRevision));
  return db.delete(clientSecrets).where(and(eq(clientSecrets.serverId, serverId), notExists(revisionsUsingSecret)));
}
