import { env } from "cloudflare:workers";
import { expect, test } from "vitest";
import { signedIn } from "../../../test/support/principals.ts";
import { parseJson } from "../../contract/json.ts";
import { commitBatch } from "../../platform/storage/database.ts";
import { recordHealth } from "../health/health.ts";
import { readServer } from "../listings/listings.ts";
import { transitionStatements } from "../transitions.ts";
import { diffSnapshots } from "./diff.ts";
import { recordOffer } from "./offers.ts";
import { buildDraft, buildNextRevision, loadRevision } from "./revisions.ts";
import { hashOffer, hashSnapshot } from "./snapshots.ts";

const owner = signedIn("owner");
const TOOLS = '[{"name":"get","inputSchema":{"minimum":1.0,"maximum":9223372036854775807,"enum":[-0,1e400]}}]';
/** What the first release computed for `snapshotOf(TOOLS)`. */
const RELEASED = {
  hash: "ecf5507b2ce8d6055ac3a5aa961268067fde7d89318f4a7aa70e085e33061c81",
  offerHash: "3213c8713ea980b75b52fc34714c644e32e19ab71d62f37cee1e02d8df8812ab",
};

const snapshotOf = (tools: string, parse = parseJson) => ({
  ...{ url: "/samples/none", auth: { type: "none" }, name: "Rows", description: "", category: null, iconUrl: null },
  ...{ tags: [], starters: [], instructions: null, tools: parse(tools), omissions: [] },
  protocol: { transport: "http", version: "2025-11-25", capabilities: {} },
});

async function storeServer(slug: string, snapshot, hashes = {}) {
  const identity = { id: slug, slug, ownerId: owner.user.id, source: "registered" };
  const { server, revision } = await buildDraft(identity, snapshot);
  const register = { type: "register", server, revision: { ...revision, ...hashes } };
  await commitBatch(env, await transitionStatements(env, register));
  const target = { callerId: owner.user.id, serverId: slug, url: snapshot.url, revision: 1 };
  return {
    refresh: (tools: string) => recordOffer(env, target, { ...snapshotOf(tools), findings: [] }),
    async hasDriftedTo(tools: string) {
      await recordHealth(env, target, { online: true, offerHash: await hashOffer(snapshotOf(tools)) });
      return (await readServer(env, slug, owner)).health.drifted;
    },
  };
}

test("a revision that the first release hashed from rounded numbers is unchanged by a refresh or a save", async () => {
  expect((await hashSnapshot(snapshotOf(TOOLS))).hash).toBe(RELEASED.hash);
  const { refresh, hasDriftedTo } = await storeServer("released", snapshotOf(TOOLS, JSON.parse), RELEASED);
  expect(await refresh(TOOLS)).toBe(false);
  expect(await readServer(env, "released", owner)).toMatchObject({ revision: 1, health: { drifted: false } });
  expect(await hasDriftedTo(TOOLS)).toBe(false);
  expect(await hasDriftedTo(TOOLS.replace("1.0", "2.0"))).toBe(true);
});

test("a save without a change makes no revision of a released one that has a long number", async () => {
  const tools = '[{"name":"get","inputSchema":{"maximum":9223372036854775807}}]';
  const snapshot = snapshotOf(tools, JSON.parse);
  await storeServer("saved", snapshot, { offerHash: (await hashOffer(snapshot)).split(".")[0] });
  const latest = await loadRevision(env, "saved", 1);
  expect(await buildNextRevision(latest, latest)).toBe(latest);
});

test("a new revision keeps its digits, and changes with a last digit but not with a spelling", async () => {
  const tools = '[{"name":"get","inputSchema":{"const":9007199254740992,"default":1.0}}]';
  const [respelled, changed] = [tools.replace("1.0", "1"), tools.replace("740992", "740993")];
  const { refresh, hasDriftedTo } = await storeServer("exact", snapshotOf(tools));
  expect([await hasDriftedTo(respelled), await hasDriftedTo(changed)]).toEqual([false, true]);
  expect([await refresh(respelled), await refresh(changed), await refresh(changed)]).toEqual([false, true, false]);
  expect(JSON.stringify((await loadRevision(env, "exact", 2)).tools)).toBe(changed);

  expect(diffSnapshots(snapshotOf(tools), snapshotOf(respelled)).tools).toEqual([]);
  const { parts } = diffSnapshots(snapshotOf(tools), snapshotOf(changed)).tools[0].fields[0];
  expect(parts.filter(({ kind }) => kind === "added")).toEqual([
    { kind: "added", text: '  "const": 9007199254740993,\n' },
  ]);
});
