import { expect } from "vitest";
import { sendToGateway } from "../../support/gateway.ts";
import { beginAction } from "./visit.ts";

/** Prepares one call that belongs to no turn. Each method sends it, and checks that an answer tells the truth. */
export async function openDirectCall(visit, tool: string) {
  const { user, slug, toolbox, dialogue, server } = visit;
  const { name, caller, input } = await beginAction(visit);
  const values = input();
  const hasRun = () => server.calls().some((call) => call.arguments.text === values.text);
  visit.directCalls.push(name);

  function checkResult(way: string, result) {
    if (!result || result.isError) return result;
    expect([result.content[0].text, hasRun()]).toEqual([values.text, true]);
    visit.count(`answered ${way}: ${tool}`);
    return result;
  }

  return {
    hasRun,
    /** Sends it to the merged endpoint or the transparent one. An object that restarts may break the connection. */
    async atGateway() {
      const [path, toolName] = visit.random.pick([
        [toolbox, `${slug}__${tool}`],
        [`${toolbox}/${slug}`, tool],
      ]);
      const target = { url: user.url, endpoint: `/mcp/${path}` };
      const params = { name: toolName, arguments: values };
      const answer = await sendToGateway(target, caller.token, "tools/call", params).catch(() => null);
      return checkResult("at the gateway", answer?.message?.result);
    },
    async fromApp(callId: string) {
      const call = { tool, arguments: values, approved: true };
      const { status, body } = await caller.post(`${dialogue.path}/apps/${callId}/calls`, call);
      return checkResult("in an app", status === 200 && body);
    },
    /** Sends it as a call by hand that is expected to be refused before it becomes a turn. */
    byHand: () => caller.post(`${dialogue.path}/turns`, { call: { server: slug, tool, arguments: values } }),
  };
}
