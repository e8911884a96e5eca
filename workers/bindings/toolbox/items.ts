import { and, eq, inArray, not } from "drizzle-orm";
import { userRefOf } from "../../accounts/users.ts";
import { isComplete, keyFieldsOf, needsCredential, takesClient } from "../../contract/credentials/keys.ts";
import { explain } from "../../contract/reasons/explain.ts";
import type { Binding, Unavailability } from "../../contract/toolboxes/toolbox.ts";
import type { Toolbox } from "../../contract/toolboxes/toolboxes.ts";
import { type ApiError, apiError } from "../../platform/errors.ts";
import { database, retryQuery } from "../../platform/storage/database.ts";
import { sqlList } from "../../platform/storage/queries.ts";
import { maskRevision } from "../../registry/listings/masking.ts";
import { approvedField, isHiddenFrom, unavailableReason, usableServers } from "../../registry/visibility.ts";
import { isCredentialOfItem } from "../credentials/rows.ts";
import { type CredentialDestination, credentialScopeOf } from "../credentials/scope.ts";
import { verdictOf } from "../credentials/verdicts.ts";
import { credentials, toolboxItems } from "../tables.ts";
import { listToolboxes, type ToolboxRef, toApiToolbox } from "./toolboxes.ts";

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
export async function listToolbox(env: Env, toolbox: ToolboxRef, slug?: string): Promise<Binding[]> {
  const db = database(env);
  const isListed = and(
    eq(toolboxItems.toolboxId, toolbox.toolboxId),
    slug === undefined ? undefined : eq(toolboxItems.slug, slug),
  );
  const usable = usableServers(env, toolbox);
  const { id, name, iconUrl, toolCount, url, auth, protocol } = usable;
  const [rows, servers] = await retryQuery(() =>
    db.batch([
      db
        .select({
          item: toolboxItems,
          scope: credentials.scope,
          challenge: credentials.challenge,
          generation: credentials.generation,
          names: credentials.names,
          verdict: credentials.verdict,
          storedBy: userRefOf(credentials.storedBy).as("storer"),
          reason: unavailableReason(toolboxItems.serverId).as("reason"),
          lastName: approvedField(toolboxItems.serverId, "name").as("last_name"),
          lastUrl: approvedField(toolboxItems.serverId, "url").as("last_url"),
        })
        .from(toolboxItems)
        .leftJoin(credentials, isCredentialOfItem(toolbox))
        .where(and(isListed, not(isHiddenFrom(toolbox, toolboxItems.serverId))))
        .orderBy(toolboxItems.slug),
      db
        .select({ id, name, iconUrl, toolCount, url, auth, protocol })
        .from(usable)
        .where(inArray(id, db.select({ id: toolboxItems.serverId }).from(toolboxItems).where(isListed))),
    ]),
  );
  return rows.map(({ item, reason, lastName, lastUrl, storedBy, ...credential }) => {
    const server = servers.find((found) => found.id === item.serverId);
    const capabilities = server?.protocol?.capabilities;
    const shown = maskRevision(server ?? { name: lastName ?? item.slug, url: lastUrl ?? "", iconUrl: null });
    return {
      server: item.slug,
      name: shown.name,
      iconUrl: shown.iconUrl,
      toolCount: server?.toolCount ?? 0,
      enabled: item.enabled,
      credential: item.credential,
      storedBy: toolbox.mayChange ? storedBy : null,
      ...authOf(credential, server ?? { url: "", auth: { type: "none" } }),
      approval: item.approval,
      tools: item.rules,
      offers: { resources: Boolean(capabilities?.resources), prompts: Boolean(capabilities?.prompts) },
      unavailable: server ? null : absenceOf(item.slug, reason),
    };
  });
}

/**
 * Returns the error that says a server is suspended, if it is and this toolbox has it. To anyone else who cannot use
 * it, a suspended server does not exist.
 */
export async function findSuspension(env: Env, toolbox: ToolboxRef, slug: string): Promise<ApiError | undefined> {
  const [item] = await listToolbox(env, toolbox, slug);
  return item?.unavailable?.reason === "suspended" ? apiError("toolbox_server_suspended", { slug }) : undefined;
}

type ExportedToolbox = Toolbox & { servers: Pick<Binding, "server" | "enabled" | "approval" | "tools">[] };

/** A user's toolboxes for the export of their account, the default one first. Credentials are never part of it. */
export async function exportToolboxes(env: Env, userId: string): Promise<ExportedToolbox[]> {
  const toolboxes = (await listToolboxes(env, userId)).filter(({ teamId }) => !teamId);
  const { toolboxId, slug, enabled, approval, rules } = toolboxItems;
  const rows = await database(env)
    .select({ toolboxId, item: { server: slug, enabled, approval, tools: rules } })
    .from(toolboxItems)
    .where(inArray(toolboxId, sqlList(toolboxes.map((toolbox) => toolbox.toolboxId))))
    .orderBy(slug);
  return toolboxes.map((toolbox) => ({
    ...toApiToolbox(env, toolbox),
    servers: rows.filter((row) => row.toolboxId === toolbox.toolboxId).map(({ item }) => item),
  }));
}

/** Gives the state of a user's connection to a server from what is stored. Every screen shows this. */
function authOf(
  credential: Omit<typeof credentials.$inferSelect, "holderId" | "serverId" | "storedBy">,
  destination: CredentialDestination,
): Pick<Binding, "auth" | "verdict" | "authType" | "takesClient" | "headers" | "parameters"> {
  const { auth } = destination;
  const { generation, names, verdict } = credential;
  const scope = credentialScopeOf(destination);
  const isHeld = generation !== null && credential.scope === scope && (names === null || isComplete(auth, names));
  const usesSignIn = auth.type === "none" && (isHeld || credential.challenge?.audience === scope);
  return {
    auth: isHeld || !(usesSignIn || needsCredential(auth)) ? "ready" : "required",
    verdict: isHeld ? verdictOf({ auth, verdict }, generation) : null,
    authType: usesSignIn ? "oauth" : auth.type,
    takesClient: takesClient(auth),
    ...keyFieldsOf(auth),
  };
}
