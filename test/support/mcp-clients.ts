import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { Client as SessionClient } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport as SessionTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { ResultSchema } from "@modelcontextprotocol/sdk/types.js";
import { onTestFinished } from "vitest";
import { z } from "zod";

export const ANSWERS = {
  "elicitation/create": { action: "accept", content: { name: "Mina" } },
  "sampling/createMessage": { role: "assistant", model: "scripted", content: { type: "text", text: "Rain." } },
  "roots/list": { roots: [{ uri: "file:///work" }] },
};
export const ANSWERING = { elicitation: { form: {}, url: {} }, sampling: {}, roots: { listChanged: true } };

/**
 * Connects an SDK's client for one test: version 1 with a session, or version 2 without. It gives `ANSWERS` to what it
 * has declared, and keeps the requests and the notifications that it gets.
 */
export async function connectClient(era: "session" | "stateless", url: string, token?: string, capabilities = {}) {
  const [asked, heard] = [[], []];
  const streamOpen = Promise.withResolvers<void>();
  const options = {
    requestInit: { headers: token ? { authorization: `Bearer ${token}` } : {} },
    async fetch(input, init) {
      const response = await fetch(input, init);
      if (init?.method === "GET") streamOpen.resolve();
      return response;
    },
  };
  const info = { name: era, version: "1" };
  const client =
    era === "session"
      ? new SessionClient(info, { capabilities })
      : new Client(info, { capabilities, versionNegotiation: { mode: "auto" } });
  const transport = new (era === "session" ? SessionTransport : StreamableHTTPClientTransport)(new URL(url), options);
  const answer = async ({ method, params }) => asked.push({ method, params }) && ANSWERS[method];
  if (era === "session") client.fallbackRequestHandler = answer;
  else
    for (const method of Object.keys(ANSWERS))
      if (capabilities[method.split("/")[0]]) client.setRequestHandler(method, answer);
  client.fallbackNotificationHandler = async ({ method, params }) => void heard.push({ method, params });
  await client.connect(transport);
  onTestFinished(() => client.close());
  if (era === "session") await streamOpen.promise;

  const request = (method: string, params = {}, rest = {}) =>
    client.request({ method, params }, era === "session" ? ResultSchema : z.looseObject({}), rest);
  return {
    client,
    transport,
    asked,
    request,
    call: (name: string, input = {}, rest = {}) => request("tools/call", { name, arguments: input }, rest),
    /** The params of each notification so far whose method is `notifications/<name>`. */
    heard: (name: string) =>
      heard.filter(({ method }) => method === `notifications/${name}`).map(({ params }) => params),
    /** Asks to hear of changed lists and of these resources, in the way of the client's era. */
    async listen(uris: string[] = []) {
      if (era === "stateless") {
        return client.listen({ toolsListChanged: true, promptsListChanged: true, resourceSubscriptions: uris });
      }
      for (const uri of uris) await request("resources/subscribe", { uri });
    },
  };
}
