import { isSpecType } from "@modelcontextprotocol/server";
import { z } from "zod";
import type { Connection } from "../../bindings/types.ts";
import type { JsonObject } from "../../contract/common.ts";
import { isJsonObject } from "../../contract/json.ts";
import { withDoubles } from "../../contract/numbers.ts";
import { decodeBase64, encodeBase64Url } from "../../platform/bytes.ts";
import { valueWithin } from "../../platform/waits.ts";
import { isStatelessFor } from "../relay/capabilities.ts";
import type { RequestContext } from "../relay/context.ts";
import { invalidParam, requireString } from "../relay/errors.ts";
import { qualifyName, qualifyTasks, qualifyUriIn } from "../relay/names.ts";
import { type Send, senderFor } from "../relay/send.ts";
import { pinnedList, readConnections } from "../toolbox.ts";
import { supportsTasks } from "./tool-list.ts";

/** How long a list waits for one server. A slower one is left out of that page. */
const SERVER_WAIT_MS = 4000;

interface MergedList {
  /** The member of the result that holds the items. */
  field: string;
  /** Whether a server can have such items. No other is asked. */
  isOffered(connection: Connection, context: RequestContext): boolean;
  /** A client would reject the whole list for one invalid item. */
  isValid(item: unknown): boolean;
  qualify(slug: string, item: JsonObject): JsonObject;
}

function declares({ protocol }: Connection, capability: string): boolean {
  return Boolean(protocol?.capabilities[capability]);
}

export const MERGED_LISTS = new Map<string, MergedList>(
  Object.entries<MergedList>({
    "prompts/list": {
      field: "prompts",
      isOffered: (connection) => connection.prompts !== null || declares(connection, "prompts"),
      isValid: isSpecType.Prompt,
      qualify: (slug, prompt) => ({ ...prompt, name: qualifyName(slug, String(prompt.name)) }),
    },
    "resources/list": {
      field: "resources",
      isOffered: (connection) => declares(connection, "resources"),
      isValid: isSpecType.Resource,
      qualify: qualifyUriIn,
    },
    "resources/templates/list": {
      field: "resourceTemplates",
      isOffered: (connection) => connection.resourceTemplates !== null || declares(connection, "resources"),
      isValid: isSpecType.ResourceTemplate,
      qualify: (slug, template) => qualifyUriIn(slug, template, "uriTemplate"),
    },
    "tasks/list": {
      field: "tasks",
      isOffered: (connection, { client }) =>
        !isStatelessFor(client, connection) && connection.tools.some(supportsTasks),
      isValid: (task) => isJsonObject(task) && typeof task.taskId === "string",
      qualify: qualifyTasks,
    },
  }),
);

/** A merged list's cursor holds the cursor of each server that has more. */
const Cursors = z.array(z.tuple([z.string(), z.string()]));

/** Joins one page from each server. A server that fails or is slow costs only its own items. */
export async function listFromEveryServer(
  context: RequestContext,
  method: string,
  list: MergedList,
  { cursor }: JsonObject,
): Promise<JsonObject> {
  const cursors = cursor === undefined || cursor === "" ? null : readCursors(requireString(cursor, "cursor"));
  const connections = (await readConnections(context)).filter((connection) =>
    cursors ? cursors.has(connection.slug) : list.isOffered(connection, context),
  );
  const late = new AbortController();
  const signal = AbortSignal.any([context.signal, late.signal]);
  const pages = await Promise.all(
    connections.map(async (connection) => {
      const { slug } = connection;
      const params = cursors ? { cursor: cursors.get(slug) } : {};
      const page =
        pinnedList(connection, method) ??
        (await askForPage(senderFor({ ...context, signal }, connection), method, params));
      const items = [page[list.field]].flat().filter(isJsonObject).map(withoutNulls);
      const { nextCursor } = page;
      const hasMore = typeof nextCursor === "string" && nextCursor !== "" && nextCursor !== params.cursor;
      return {
        items: items.filter((item) => list.isValid(withDoubles(item))).map((item) => list.qualify(slug, item)),
        next: hasMore ? [[slug, nextCursor]] : [],
      };
    }),
  );
  late.abort();
  const next = pages.flatMap((page) => page.next);
  return {
    [list.field]: pages.flatMap((page) => page.items),
    ...(next.length > 0 && { nextCursor: encodeBase64Url(new TextEncoder().encode(JSON.stringify(next))) }),
  };
}

async function askForPage(send: Send, method: string, params: JsonObject): Promise<JsonObject> {
  const outcome = await valueWithin(SERVER_WAIT_MS, send(method, params));
  return outcome?.kind === "result" ? outcome.result : {};
}

function readCursors(cursor: string): Map<string, string> {
  try {
    return new Map(Cursors.parse(JSON.parse(new TextDecoder().decode(decodeBase64(cursor)))));
  } catch {
    throw invalidParam("cursor", "cursor from this list");
  }
}

/** Many servers write an absent member as null. A task's `ttl` is the one that MCP itself lets be null. */
function withoutNulls(item: JsonObject): JsonObject {
  return Object.fromEntries(Object.entries(item).filter(([name, value]) => value !== null || name === "ttl"));
}
