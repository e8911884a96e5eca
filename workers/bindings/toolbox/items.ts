import { and, eq, inArray } from "drizzle-orm";
import { explain } from "../../contract/reasons/explain.ts";
import type { Binding, Unavailability } from "../../contract/toolbox.ts";
import { database, retryQuery } from "../../platform/storage/database.ts";
import { approvedName, unavailableReason, usableServers } from "../../registry/visibility.ts";
import { type CredentialDestination, credentialScopeOf } from "../credentials/scope.ts";
import { credentials, toolboxItems } from "../tables.ts";
import type { ToolboxRef } from "./toolboxes.ts";

export const REASON_BY_ABSENCE = {
  deleted: "server_deleted",
  suspended: "server_suspended",
  unpublished: "server_unpublished",
} as const;

/** Tells the user why a server in their toolbox is unavailable. */
function absenceOf(slug: string, reason: Unavailability["reason"]): Unavailability {
  return { reason, message: explain(REASON_BY_ABSENCE[reason], { slug }).message };
}

/** Lists a toolbox, ordered by slug, or only the item for `slug`. It reads no tool list. */
export async function listToolbox(env: Env, { toolboxId, callerId }: ToolboxRef, slug?: string): Promise<Binding[]> {
  const db = database(env);
  const isListed = and(
    eq(toolboxItems.toolboxId, toolboxId),
    slug === undefined ? undefined : eq(toolboxItems.slug, slug),
  );
  const usable = usableServers(env, callerId);
  const { id, name, iconUrl, toolCount, url, auth, protocol } = usable;
  const [rows, servers] = await retryQuery(() =>
    db.batch([
      db
        .select({
          item: toolboxItems,
          scope: credentials.scope,
          challenge: credentials.challenge,
          reason: unavailableReason(toolboxItems.serverId).as("reason"),
          lastName: approvedName(toolboxItems.serverId).as("last_name"),
        })
        .from(toolboxItems)
        .leftJoin(credentials, and(eq(credentials.holderId, callerId), eq(credentials.serverId, toolboxItems.serverId)))
        .where(isListed)
        .orderBy(toolboxItems.slug),
      db
        .select({ id, name, iconUrl, toolCount, url, auth, protocol })
        .from(usable)
        .where(inArray(id, db.select({ id: toolboxItems.serverId }).from(toolboxItems).where(isListed))),
    ]),
  );
  return rows.map(({ item, reason, lastName, ...credential }) => {
    const server = servers.find((found) => found.id === item.serverId);
    const capabilities = server?.protocol?.capabilities;
    return {
      server: item.slug,
      name: server?.name ?? lastName ?? item.slug,
      iconUrl: server?.iconUrl ?? null,
      toolCount: server?.toolCount ?? 0,
      enabled: item.enabled,
      ...(server ? authOf(credential, server) : { auth: "ready", authType: "none", headers: [] }),
      approval: item.approval,
      tools: item.rules,
      offers: { resources: Boolean(capabilities?.resources), prompts: Boolean(capabilities?.prompts) },
      unavailable: server ? null : absenceOf(item.slug, reason),
    };
  });
}

/** A toolbox's settings for the export of its owner's account. Credentials are never part of it. */
export async function exportToolbox(
  env: Env,
  { toolboxId }: ToolboxRef,
): Promise<Pick<Binding, "server" | "enabled" | "approval" | "tools">[]> {
  const { slug, enabled, approval, rules } = toolboxItems;
  return database(env)
    .select({ server: slug, enabled, approval, tools: rules })
    .from(toolboxItems)
    .where(eq(toolboxItems.toolboxId, toolboxId))
    .orderBy(slug);
}

function authOf(
  credential: Pick<typeof credentials.$inferSelect, "scope" | "challenge">,
  destination: CredentialDestination,
): Pick<Binding, "auth" | "authType" | "headers"> {
  const { auth } = destination;
  const scope = credentialScopeOf(destination);
  const connected = credential.scope === scope;
  const usesSignIn = connected || credential.challenge?.audience === scope;
  const authType = auth.type === "none" && usesSignIn ? "oauth" : auth.type;
  return {
    auth: connected || authType === "none" ? "ready" : "required",
    authType,
    headers: auth.type === "header" ? auth.headers : [],
  };
}
