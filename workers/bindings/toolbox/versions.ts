import { and, eq } from "drizzle-orm";
import { database } from "../../platform/storage/database.ts";
import { type PreparedQuery, placeholder, queryTemplate } from "../../platform/storage/queries.ts";
import { usableServers } from "../../registry/visibility.ts";
import { isCredentialOfItem } from "../credentials/rows.ts";
import { credentials, toolboxItems } from "../tables.ts";
import type { ToolboxRef } from "./toolboxes.ts";

/** What decides the connection of one enabled item. */
export interface ItemVersion
  extends Pick<typeof toolboxItems.$inferSelect, "serverId" | "slug" | "approval" | "rules"> {
  revision: number;
  generation: number | null;
}

const selectVersions = queryTemplate((env) => {
  const viewer = { callerId: placeholder("callerId"), teamId: placeholder("teamId") };
  const usable = usableServers(env, viewer);
  const { approval, rules, serverId, toolboxId, enabled } = toolboxItems;
  return database(env)
    .select({
      serverId,
      slug: usable.slug,
      revision: usable.revision,
      approval,
      rules,
      generation: credentials.generation,
    })
    .from(toolboxItems)
    .crossJoin(usable)
    .leftJoin(credentials, isCredentialOfItem(viewer))
    .where(and(eq(toolboxId, placeholder("toolboxId")), eq(enabled, true), eq(usable.id, serverId)));
});

/** Lists a toolbox's items by slug. It reads no definitions, so it is cheap to ask again and again. */
export function itemVersionsQuery(env: Env, toolbox: ToolboxRef): PreparedQuery<ItemVersion[]> {
  return selectVersions(env, toolbox, (rows) => rows.sort((a, b) => (a.slug < b.slug ? -1 : 1)));
}
