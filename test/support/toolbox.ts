import { expect } from "vitest";
import type { Caller } from "./caller.ts";
import { expectSuccess } from "./market.ts";

/** Registers a server, and returns its slug. */
export async function registerServer(owner: Caller, fields: Record<string, unknown>): Promise<string> {
  return (await expectSuccess(owner.post("/servers", fields))).slug;
}

export async function toolboxItemOf(user: Caller, slug: string) {
  return (await user.get("/toolbox")).body.items.find((item) => item.server === slug);
}

/**
 * Calls a tool by hand in a new dialogue. Returns the `result` and its `text`, or else the `request` for input that the
 * turn waits on, which `accept` answers.
 */
export async function callByHand(user: Caller, server: string, tool = "echo", values: object = { text: "hello" }) {
  const dialogue = `/dialogues/${(await user.post("/dialogues", {})).body.id}`;
  const stateOf = ({ status, body }) => {
    expect(status, JSON.stringify(body)).toBe(200);
    const result = body.records.flatMap(({ content }) => content).find(({ type }) => type === "tool_result");
    const request = body.last.requests?.[0];
    const accept = async () =>
      stateOf(await user.post(`${dialogue}/answers`, { requestId: request.id, action: "accept" }));
    return { dialogue, result, text: result?.content[0]?.text, request, accept };
  };
  return stateOf(await user.post(`${dialogue}/turns`, { call: { server, tool, arguments: values } }));
}
