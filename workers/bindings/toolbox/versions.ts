import { and, eq } from "drizzle-orm";
import { database } from "../../platform/storage/database.ts";
import { placeholder, queryTemplate, runQuery } from "../../platform/storage/queries.ts";
import { usableServers } from "../../registry/visibility.ts";
import { credentials, toolboxItems } from "../tables.ts";
import type { ToolboxRef } from "./toolboxes.ts";

const selectVersions = queryTemplate((env) => {
  const usable = usableServers(env, placeholder("callerId"));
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
    .leftJoin(credentials, and(eq(credentials.holderId, placeholder("callerId")), eq(credentials.serverId, serverId)))
    .where(and(eq(toolboxId, placeholder("toolboxId")), eq(enabled, true), eq(usable.id, serverId)));
});

/** Lists what decides each of a toolbox's connections. It reads no definitions, so it is cheap to ask again and again. */
export function listItemVersions(env: Env, { toolboxId, callerId }: ToolboxRef) {
  return runQuery(
    selectVersions(env, { toolboxId, callerId }, (rows) => rows.sort((a, b) => (a.slug < b.slug ? -1 : 1))),
  );
}
