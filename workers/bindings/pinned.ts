import type { JsonObject } from "../contract/common.ts";
import { isJsonObject } from "../contract/json.ts";
import type { PinnedParts } from "../contract/market/servers.ts";
import { appUrisOf } from "../contract/protocol/app-rules.ts";
import type { App } from "../contract/protocol/apps.ts";
import { explain } from "../contract/reasons/explain.ts";
import type { RequestOutcome } from "../mcp/types.ts";
import { truncate } from "../platform/text.ts";
import { readAppHtml } from "../registry/apps/pages.ts";
import { loadPinnedLists } from "../registry/revisions/revisions.ts";
import type { Denial } from "./endpoint.ts";
import type { Connection } from "./types.ts";

// A revision pins a server's prompts, resource templates and apps, as it does its tools. A revision of the first release
// pins only tools, and is known by having no `capabilities`. Its prompts and templates are the server's live ones.

type PinnedLists = Pick<PinnedParts, "prompts" | "resourceTemplates">;

/** The prompts and templates of the caller's revision, or null if it pins none. A turn's connection reads them now. */
export async function pinnedListsOf(env: Env, connection: Connection): Promise<PinnedLists | null> {
  const { capabilities, prompts, resourceTemplates, serverId, revision } = connection;
  if (!capabilities) return null;
  return prompts && resourceTemplates ? { prompts, resourceTemplates } : loadPinnedLists(env, serverId, revision);
}

/**
 * Answers a request from the caller's revision, or refuses one for something that the revision lacks. It returns
 * undefined for a request that is the server's to answer.
 */
export async function answerFromRevision(
  env: Env,
  connection: Connection,
  method: string,
  params: JsonObject,
): Promise<RequestOutcome | Denial | undefined> {
  if (!connection.capabilities) return undefined;
  switch (method) {
    case "prompts/list":
      return complete({ prompts: (await pinnedListsOf(env, connection))?.prompts });
    case "resources/templates/list":
      return complete({ resourceTemplates: (await pinnedListsOf(env, connection))?.resourceTemplates });
    case "prompts/get":
      return denyUnpinnedPrompt(env, connection, params.name);
    case "completion/complete": {
      const { ref } = params;
      return isJsonObject(ref) && ref.type === "ref/prompt" ? denyUnpinnedPrompt(env, connection, ref.name) : undefined;
    }
    case "resources/read":
      return typeof params.uri === "string" ? readApp(env, connection, params.uri) : undefined;
    default:
      return undefined;
  }
}

async function denyUnpinnedPrompt(env: Env, connection: Connection, name: unknown): Promise<Denial | undefined> {
  const lists = await pinnedListsOf(env, connection);
  if (lists?.prompts.some((prompt) => prompt.name === name)) return undefined;
  const prompt = typeof name === "string" ? truncate(name, 200) : "";
  return deny(explain("prompt_not_pinned", { server: connection.name, prompt }));
}

/** An app that a tool names and the revision lacks is refused too, or a server could supply it after its review. */
async function readApp(env: Env, connection: Connection, uri: string): Promise<RequestOutcome | Denial | undefined> {
  const app = connection.apps.find((candidate) => candidate.uri === uri);
  if (!app && !appUrisOf(connection.tools).includes(uri)) return undefined;
  const text = app && (await readAppHtml(env, connection.serverId, app.hash));
  if (!text) return deny(explain("app_not_pinned", { server: connection.name, uri: truncate(uri, 200) }));
  return complete({ contents: [{ uri, mimeType: app.mimeType, text, _meta: wholeMetaOf(app) }] });
}

/** Puts an app's `csp` back where its server had it. */
function wholeMetaOf({ csp, _meta }: App): JsonObject | undefined {
  if (Object.keys(csp).length === 0) return _meta;
  return { ..._meta, ui: { ...(isJsonObject(_meta?.ui) && _meta.ui), csp } };
}

function complete(result: JsonObject): RequestOutcome {
  return { kind: "result", result: { resultType: "complete", ...result } };
}

function deny(problem: Denial["problem"]): Denial {
  return { kind: "denied", remedy: "rule", problem, unsent: true };
}
