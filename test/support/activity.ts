import { expect } from "vitest";
import type { Caller } from "./caller.ts";
import { listen } from "./loopback.ts";
import { allPages } from "./market.ts";

/** Reads the audit entries that match a filter, oldest first. */
export async function readAudit(reader: Caller, filter: Record<string, string> = {}) {
  return (await allPages(reader, `/audit?${new URLSearchParams({ ...filter, limit: "100" })}`)).reverse();
}

/** Waits until a server has `count` entries of tool calls, and returns them oldest first. */
export async function recordedCalls(reader: Caller, server: string, count: number) {
  const read = () => readAudit(reader, { action: "tool.called", server });
  await expect.poll(read).toHaveLength(count);
  return read();
}

/** Starts a webhook's receiver on loopback. `answer` gives the status for each message, and may never settle. */
export async function startReceiver(answer: (count: number) => number | Promise<number> = () => 204) {
  const messages: { headers: Record<string, string>; body: string; at: number }[] = [];
  const { url, close } = await listen(async (request) => {
    messages.push({ headers: Object.fromEntries(request.headers), body: await request.text(), at: Date.now() });
    return new Response(null, { status: await answer(messages.length) });
  });
  return { url, messages, close };
}
