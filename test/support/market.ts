import { randomUUID } from "node:crypto";
import { onTestFinished } from "vitest";
import { type McpServerOptions, startMcpServer } from "../fixtures/mcp-server.ts";
import type { Caller } from "./caller.ts";

/** Returns the body of an API response, and throws unless the response is a success. */
export async function expectSuccess(answer: ReturnType<Caller["get"]>) {
  const { status, body } = await answer;
  if (status >= 300) throw new Error(`Expected a success, and got ${status}: ${JSON.stringify(body)}`);
  return body;
}

/** Starts an MCP server that is closed when the current test ends. */
export async function startMcpServerForTest(options: McpServerOptions = {}) {
  const mcp = await startMcpServer(options);
  onTestFinished(mcp.close);
  return mcp;
}

/** Starts an MCP server, and registers it as a draft under a new slug. `path` is the listing's route in the API. */
export async function registerDraft(owner: Caller, options: McpServerOptions = {}, fields: object = {}) {
  const mcp = await startMcpServerForTest(options);
  const server = await expectSuccess(
    owner.post("/servers", { url: mcp.url, slug: `s${randomUUID().slice(0, 8)}`, ...fields }),
  );
  return { mcp, server, slug: server.slug, path: `/servers/${server.slug}` };
}

/** Takes a server's latest revision through review. */
export async function publish(owner: Caller, reviewer: Caller, slug: string) {
  const { id } = await expectSuccess(owner.post(`/servers/${slug}/review`));
  return expectSuccess(reviewer.post(`/reviews/${id}/decision`, { decision: "approve" }));
}

/** Reads every item of a list by following its cursors. `path` must already have a query string. */
export async function allPages(caller: Caller, path: string, cursor = "") {
  const { items, nextCursor } = await expectSuccess(caller.get(`${path}&cursor=${cursor}`));
  return nextCursor ? [...items, ...(await allPages(caller, path, nextCursor))] : items;
}
