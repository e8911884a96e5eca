import { findEnabledConnection, resolveConnections } from "../bindings/connections.ts";
import { type ItemVersion, itemVersionsQuery } from "../bindings/toolbox/versions.ts";
import type { Connection } from "../bindings/types.ts";
import type { JsonObject } from "../contract/common.ts";
import { shortHash } from "../models/aliases.ts";
import { runQuery } from "../platform/storage/queries.ts";
import { type GatewayCaller, identifyAgain } from "./caller.ts";
import type { ListVersions } from "./storage.ts";

interface ToolboxReader {
  env: Env;
  caller: GatewayCaller;
}

/** What an endpoint serves at one moment, without its definitions. */
export interface ToolboxState {
  lists: ListVersions;
  /** For each server's slug, a value that changes when requests to it would take another revision or credential. */
  connections: Map<string, string>;
}

function requesterOf({ toolbox }: GatewayCaller) {
  return { ...toolbox, clientApproves: toolbox.gatewayApproval === "client" };
}

/** Reads every enabled server of the toolbox. Only lists and searches need that. */
export function readConnections({ env, caller }: ToolboxReader): Promise<Connection[]> {
  return resolveConnections(env, requesterOf(caller), null);
}

/** Reads one enabled server of the toolbox, at a cost that does not grow with the others. */
export function findConnection({ env, caller }: ToolboxReader, slug: string): Promise<Connection | undefined> {
  return findEnabledConnection(env, requesterOf(caller), slug);
}

/** Answers `prompts/list` or `resources/templates/list` from the revision, if it pins them. That needs no credential. */
export function pinnedList({ prompts, resourceTemplates }: Connection, method: string): JsonObject | undefined {
  if (method === "prompts/list" && prompts) return { prompts };
  return method === "resources/templates/list" && resourceTemplates ? { resourceTemplates } : undefined;
}

export async function readToolboxState({ env, caller }: ToolboxReader): Promise<ToolboxState> {
  return toToolboxState(caller, await runQuery(itemVersionsQuery(env, caller.toolbox)));
}

/** Reads the state for a request that is still open. It gives null once its token, or its access to the toolbox, has ended. */
export async function rereadToolboxState({
  env,
  caller: { toolbox },
  request,
}: ToolboxReader & { request: Request }): Promise<ToolboxState | null> {
  const found = await identifyAgain(env, request, itemVersionsQuery(env, toolbox));
  return found?.caller.toolbox.toolboxId === toolbox.toolboxId ? toToolboxState(found.caller, found.result) : null;
}

function toToolboxState({ toolbox, server }: GatewayCaller, versions: ItemVersion[]): ToolboxState {
  const items = versions.filter(({ slug }) => server === null || slug === server);
  const revisions = items.map(({ serverId, revision }) => [serverId, revision]);
  const rules = items.map(({ approval, rules }) => [approval, rules]);
  const digest = (...parts: unknown[]): string => shortHash(JSON.stringify(parts), 16);
  return {
    lists: {
      tools: digest(revisions, rules, toolbox.gatewayApproval, server ?? toolbox.mode),
      promptsAndResources: digest(revisions),
    },
    connections: new Map(items.map((item) => [item.slug, `${item.serverId} ${item.revision} ${item.generation}`])),
  };
}
