import { and, eq, ne } from "drizzle-orm";
import type { Snapshot } from "../contract/servers.ts";
import { database, retrying, type Statement } from "../platform/database.ts";
import { seal, unseal } from "../platform/seal.ts";
import { settingsOf } from "../platform/settings.ts";
import { clientSecrets } from "./tables.ts";

/** A server as one revision has it. A connection is one. */
type Client = Pick<Snapshot, "url" | "auth"> & { serverId: string };

/** Whom a secret may be sent to. A token endpoint that is left to discovery is only as fixed as the server's URL. */
function recipientOf({ url, auth }: Client): string {
  if (auth.type !== "oauth" || !auth.clientId) return "";
  return JSON.stringify([auth.clientId, auth.tokenEndpoint ?? { discoveredFrom: url }]);
}

const scopeOf = (client: Client) => ["client secret", client.serverId, recipientOf(client)];

/** The OAuth client secret that the owner gave for exactly this client id and token endpoint, if there is one. */
export async function readClientSecret(env: Env, client: Client): Promise<string | null> {
  const row = await retrying(() =>
    database(env).select().from(clientSecrets).where(eq(clientSecrets.serverId, client.serverId)).get(),
  );
  return row ? unseal(settingsOf(env), scopeOf(client), row.sealed) : null;
}

/** Stores a new secret. Without one, the stored secret stays only if it is still for the same recipient. */
export async function keepClientSecret(env: Env, client: Client, secret: string | undefined): Promise<Statement[]> {
  const { serverId } = client;
  const audience = recipientOf(client);
  if (secret === undefined) {
    return [
      database(env)
        .delete(clientSecrets)
        .where(and(eq(clientSecrets.serverId, serverId), ne(clientSecrets.audience, audience))),
    ];
  }
  const set = { audience, sealed: await seal(settingsOf(env), scopeOf(client), secret) };
  return [
    database(env)
      .insert(clientSecrets)
      .values({ serverId, ...set })
      .onConflictDoUpdate({ target: clientSecrets.serverId, set }),
  ];
}
