import { expect, test } from "vitest";
import { buildClientSetup } from "../../../web/screens/settings/toolboxes/client-setups.ts";
import { addHoldingToolbox, approvalIdIn, decide } from "../../support/approvals.ts";
import { signUp } from "../../support/caller.ts";
import { expectSuccess } from "../../support/market.ts";
import { useTestbed } from "../../support/testbed.ts";
import { startCodex, startOpencode } from "./agents.ts";

const testbed = useTestbed();

test.for([
  { client: "Codex", start: startCodex, by: "a token" },
  { client: "Codex", start: startCodex, by: "OAuth" },
  { client: "opencode", start: startOpencode, by: "a token" },
  { client: "opencode", start: startOpencode, by: "OAuth" },
])("$client, set up by the Connect panel with $by, has a write held and goes on after approval", async (each) => {
  const user = await signUp(testbed.product);
  const { mcp, slug, token } = await addHoldingToolbox(user);
  await expectSuccess(user.put("/toolbox/calculator"));
  const toolbox = await expectSuccess(user.get("/toolboxes/held"));
  const { text, name } = buildClientSetup(each.client, toolbox, each.by === "OAuth" ? undefined : token);
  const agent = await each.start(text, { server: name, trustsServer: true });
  if (each.by === "OAuth") await agent.signIn(user);
  const write = { name: `${slug}__save_note`, arguments: { text: "Buy 우유" } };

  const held = await agent.run([write]);
  expect(held.tools.filter((tool) => !tool.startsWith(`${slug}__`))).toEqual([]);
  const { items } = await expectSuccess(user.get("/approvals"));
  expect(items, held.results[0]).toMatchObject([{ id: approvalIdIn(held.results), arguments: write.arguments }]);
  expect(mcp.calls()).toEqual([]);

  await expectSuccess(decide(user, items[0].id));
  const { results } = await agent.run([write, write]);
  expect(results).toEqual([expect.stringContaining("Saved: Buy 우유"), expect.stringContaining("already approved")]);
  expect(mcp.calls()).toMatchObject([{ name: "save_note", arguments: write.arguments }]);
});
