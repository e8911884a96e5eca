import { env } from "cloudflare:workers";
import { eq } from "drizzle-orm";
import { expect, test } from "vitest";
import { signedIn } from "../../../test/support/principals.ts";
import { ANONYMOUS } from "../../access/principal.ts";
import { commitBatch, database } from "../../platform/storage/database.ts";
import {
  deleteServersStatements,
  delistStatements,
  limitStatements,
  publishStatements,
  transferServersStatements,
} from "../publication.ts";
import { buildDraft } from "../revisions/revisions.ts";
import { revisions, servers } from "../tables.ts";
import { isInMarket } from "../visibility.ts";
import { listCategories } from "./categories.ts";
import { handOverServersStatements } from "./own-servers.ts";

const db = database(env);
const TEAMS = ["red", "green", "blue"];
const READERS = [
  ANONYMOUS,
  signedIn("ann"),
  signedIn("ann", "user", { red: "member" }),
  signedIn("bob", "admin", { green: "owner", blue: "member" }),
];

let seed = 1;

function pick(...choices) {
  seed = (seed * 48_271) % 2_147_483_647;
  return choices[seed % choices.length];
}

const randomStep = () => ({
  id: pick("one", "two", "three"),
  kind: pick("publish", "publish", "publish", "limit", "limit", "transfer", "handOver", "delist", "delete"),
  category: pick("Tools", "tools", "Games", null),
  teams: pick(null, [], ["red"], ["green", "blue"], TEAMS),
  ownerId: pick("ann", ...TEAMS),
});

async function take({ id, kind, category, teams, ownerId }) {
  const content = {
    url: "/samples/none",
    auth: { type: "none" },
    name: id,
    description: "",
    category,
    tags: [],
    starters: [],
    tools: [],
    omissions: [],
  };
  const { server: draft, revision } = await buildDraft({ id, slug: id, ownerId, source: "registered" }, content);
  await commitBatch(env, [
    db.insert(servers).values(draft).onConflictDoNothing(),
    db.insert(revisions).values(revision).onConflictDoNothing(),
  ]);
  const isServer = eq(servers.id, id);
  const server = await db.select().from(servers).where(isServer).get();
  const changes = {
    publish: () => publishStatements(env, server, revision),
    limit: () => limitStatements(env, id, teams),
    transfer: () => transferServersStatements(env, isServer, ownerId),
    handOver: () => handOverServersStatements(env, ANONYMOUS, server.ownerId, [id], ownerId),
    delist: () => delistStatements(env, server, "suspended"),
    delete: () => deleteServersStatements(env, isServer),
  };
  await commitBatch(env, changes[kind]());
}

test("the categories count what each reader's market lists, after any change", async () => {
  await env.DB.batch([
    env.DB.prepare("insert into users (id, name, email, created_at, updated_at) values ('ann', 'Ann', 'ann', 0, 0)"),
    ...TEAMS.map((team) =>
      env.DB.prepare(
        "insert into teams (id, slug, name, provider_group, created_at) values (?1, ?1, ?1, null, 0)",
      ).bind(team),
    ),
  ]);
  const limitedSeen = new Set();
  for (const step of Array.from({ length: 40 }, randomStep)) {
    await take(step);
    for (const reader of READERS) {
      const listed = (await db.select().from(servers).where(isInMarket(reader))).filter(({ category }) => category);
      const expected = [...Map.groupBy(listed, ({ category }) => category)].map(([name, { length }]) => ({
        name,
        servers: length,
      }));
      const { items } = await listCategories(env, reader, { limit: 100 });
      expect(new Set(items), JSON.stringify(step)).toEqual(new Set(expected));
      if (listed.some(({ limited }) => limited)) limitedSeen.add(reader);
    }
  }
  expect(limitedSeen.size).toBe(3);
});
