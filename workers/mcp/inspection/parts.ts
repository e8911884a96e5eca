import type { z } from "zod";
import { LIMITS } from "../../contract/limits.ts";
import type { Finding } from "../../contract/market/findings.ts";
import type { PinnedParts } from "../../contract/market/servers.ts";
import type { Tool } from "../../contract/protocol/mcp.ts";
import { PromptDefinition, TemplateDefinition } from "../../contract/protocol/resources.ts";
import { explain } from "../../contract/reasons/explain.ts";
import { byteLength } from "../../platform/bytes.ts";
import { diagnoseRequestError } from "../diagnosis.ts";
import { parseLeniently } from "../lenient.ts";
import { readList } from "../methods/lists.ts";
import { type McpClient, sendWithSafeRetries, toFailure } from "../request.ts";
import type { Deadline } from "../wire/deadline.ts";
import { isMethodNotFound } from "../wire/response-error.ts";
import { type AppPage, type InspectionRequester, readApps } from "./apps.ts";

/** What a server offers besides its tools. */
export interface ListedParts extends PinnedParts {
  /** The HTML of `apps`. */
  pages: AppPage[];
  /** The parts that could not be read this time. The server may still have them. */
  unread?: (keyof PinnedParts)[];
}

interface DefinitionList<Item> {
  items: Item[];
  findings: Finding[];
  isComplete: boolean;
}

const LISTS = {
  prompts: { method: "prompts/list", capability: "prompts" },
  resourceTemplates: { method: "resources/templates/list", capability: "resources" },
};

/**
 * Lists a server's prompts and resource templates, and reads its apps. It never throws: a server whose tools work is
 * usable, so each failure here is only a finding.
 */
export async function listParts(
  client: McpClient,
  deadline: Deadline,
  { tools, dropsPages }: { tools: Tool[]; dropsPages: boolean },
): Promise<ListedParts & { findings: Finding[] }> {
  const room = LIMITS.definitionBytes - sizeOf(tools);
  const prompts = await listDefinitions(client, deadline, { part: "prompts", schema: PromptDefinition, room });
  const templates = await listDefinitions(client, deadline, {
    part: "resourceTemplates",
    schema: TemplateDefinition,
    room: room - sizeOf(prompts.items),
  });
  const apps = await readApps(requesterOf(client, deadline), tools, { dropsPages });
  const unread: (keyof PinnedParts)[] = [];
  if (!prompts.isComplete) unread.push("prompts");
  if (!templates.isComplete) unread.push("resourceTemplates");
  if (!apps.isComplete) unread.push("apps");
  return {
    prompts: prompts.items,
    resourceTemplates: templates.items,
    apps: apps.apps,
    pages: apps.pages,
    unread,
    findings: [...apps.findings, ...prompts.findings, ...templates.findings],
  };
}

/** Lists the valid items that fit in `room` bytes. A server that has not declared the capability is not asked. */
async function listDefinitions<Item>(
  client: McpClient,
  deadline: Deadline,
  { part, schema, room }: { part: keyof typeof LISTS; schema: z.ZodType<Item>; room: number },
): Promise<DefinitionList<Item>> {
  const { method, capability } = LISTS[part];
  const list: DefinitionList<Item> = { items: [], findings: [], isComplete: true };
  if (!client.endpoint.protocol?.capabilities[capability]) return list;
  try {
    const { items, exceeded } = await readList(part, (params) =>
      sendWithSafeRetries(client, { method, params, deadline }),
    );
    let bytes = 0;
    for (const item of items) {
      const parsed = parseLeniently(schema, item);
      if (parsed === undefined) continue;
      bytes += sizeOf(parsed) + 1;
      if (bytes <= room) list.items.push(parsed);
    }
    if (exceeded || list.items.length < items.length) {
      const values = { method, kept: list.items.length, limit: LIMITS.toolsPerServer };
      list.findings.push({ rule: "list-incomplete", severity: "warning", ...explain("list_cut_short", values) });
    }
  } catch (error) {
    if (isMethodNotFound(error)) return list;
    const values = { method, cause: diagnoseRequestError(error, client.endpoint) };
    list.findings.push({ rule: "list-incomplete", severity: "warning", ...explain("list_unreadable", values) });
    list.isComplete = false;
  }
  return list;
}

function requesterOf(client: McpClient, deadline: Deadline): InspectionRequester {
  return async (method, params) => {
    try {
      return { kind: "result", result: await sendWithSafeRetries(client, { method, params, deadline }) };
    } catch (error) {
      return toFailure(error, client.endpoint);
    }
  };
}

function sizeOf(value: unknown): number {
  return byteLength(JSON.stringify(value));
}
