import { randomUUID } from "node:crypto";
import { afterAll, beforeAll } from "vitest";
import type { McpServerOptions } from "../fixtures/mcp-server.ts";
import { type ModelScript, type ReceivedModelRequest, startModel } from "../fixtures/model.ts";
import { type Caller, signUp } from "./caller.ts";
import { registerDraft } from "./market.ts";
import { startProduct } from "./product.ts";
import { openDialogue } from "./turns.ts";

/**
 * Starts an MCP server for the current test, and registers it as the caller's under a new slug. The result's `toolCall`
 * builds a call of one of its tools for a model script.
 */
export async function addServer(caller: Caller, options: McpServerOptions = {}) {
  const { mcp, slug } = await registerDraft(caller, options, {
    slug: `s${randomUUID().slice(0, 8)}`,
    credentials: options.key,
  });
  mcp.requests.length = 0;
  return { ...mcp, slug, toolCall: (tool: string, input = {}) => ({ name: `${slug}__${tool}`, arguments: input }) };
}

/** Starts one product, one scripted model and one signed-in user for a test file. Each test sets the model's script. */
export function useTestbed(settings = {}, start = startProduct) {
  let script: ModelScript;
  let requests: ReceivedModelRequest[];
  let model: Awaited<ReturnType<typeof startModel>>;

  const testbed = {
    product: undefined,
    user: undefined,
    /** Sets the model's script, and returns the list that its requests go into. */
    scriptModel(next: ModelScript) {
      script = next;
      requests = [];
      return requests;
    },
    /** Adds a new server, and opens a dialogue that has only that server. */
    async openDialogueWithServer(options: McpServerOptions = {}) {
      const server = await addServer(testbed.user, options);
      return { server, dialogue: await openDialogue(testbed.user, { servers: [server.slug] }) };
    },
  };

  beforeAll(async () => {
    model = await startModel((request) => script(request, requests.push(request) - 1));
    testbed.product = await start({
      MODELS: "compatible:scripted,offline",
      COMPATIBLE_BASE_URL: model.url,
      ...settings,
    });
    testbed.user = await signUp(testbed.product);
  });
  afterAll(async () => {
    await testbed.product?.stop();
    await model.close();
  });
  return testbed;
}

/** Returns a model script that makes these calls, and then answers with their results. */
export function callThenReport(...calls: { name: string; arguments: object }[]): ModelScript {
  return ({ results }) => (results.length > 0 ? `Results: ${results.join(" | ")}` : { calls });
}

/** A promise that never settles, for a model or a tool that must hang. */
export const forever = new Promise<never>(() => {});
