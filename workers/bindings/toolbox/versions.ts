import { and, eq } from "drizzle-orm";
import { database } from "../../platform/storage/database.ts";
import { placeholder, queryTemplate, runQuery } from "../../platform/storage/queries.ts";
import { usableServers } from "../../registry/visibility.ts";
import { isCredentialOfItem } from "../credentials/rows.ts";
import { credentials, toolboxItems } from "../tables.ts";
import type { ToolboxRef } from "./toolboxes.ts";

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

/** Lists what decides each of a toolbox's connections. It reads no definitions, so it is cheap to ask again and again. */
export function listItemVersions(env: Env, toolbox: ToolboxRef) {
  return runQuery(selectVersions(env, toolbox, (rows) => rows.sort((a, b) => (a.slug < b.slug ? -1 : 1))));
}
