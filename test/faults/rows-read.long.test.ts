import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { signUp, signUpAdmin } from "../support/caller.ts";
import { expectSuccess, publish, registerDraft } from "../support/market.ts";
import { addServer, callThenReport, useTestbed } from "../support/testbed.ts";
import { openDialogue, storedText } from "../support/turns.ts";
import { startFaultyProduct } from "./faulty-product.ts";

const [USERS, TEAMS, LISTINGS, TOOLBOX] = [5000, 200, 25_000, 10];

const testbed = useTestbed({ SAMPLES: "false" }, startFaultyProduct);

const upTo = (count: number) => `with recursive n(i) as (select 1 union all select i + 1 from n where i < ${count})`;
const serial = "cast(substr(servers.id, 3) as integer)";

/** Copies the one row of a table `LISTINGS` times, with these SQL expressions in place of some columns. */
async function multiply(table: string, changes: Record<string, string>) {
  const columns = await testbed.product.query(`select name from pragma_table_info('${table}')`);
  const values = columns.map(({ name }) => changes[name] ?? `"${name}"`);
  await testbed.product.query(
    `${upTo(LISTINGS)} insert into ${table} select ${values} from n, (select * from ${table} limit 1)`,
  );
}

async function fillMarket() {
  const { query } = testbed.product;
  await query(
    `${upTo(USERS)} insert into users (id, name, email, created_at, updated_at) select 'u-' || i, i, i, 0, 0 from n`,
  );
  await multiply("servers", {
    ...{ id: "'s-' || i", slug: "'s-' || i", owner_id: `'u-' || (1 + i % ${USERS})`, review_id: "null" },
    ...{ popularity: "1 + i * 7919 % 25013", category: "'c-' || (i % 12)" },
  });
  await multiply("revisions", { server_id: "'s-' || i" });
  await multiply("health", { server_id: "'s-' || i" });
  await recountCategories();
}

/** Puts everyone in three teams, gives half of the listings to teams, and limits a fifth of them to two teams each. */
async function addTeams(userId: string) {
  const { query } = testbed.product;
  await query(
    `${upTo(TEAMS)} insert into teams (id, slug, name, provider_group, created_at) select 't-' || i, 't-' || i, i, null, 0 from n`,
  );
  await query(`${upTo(3)} insert into team_members
    select id, 't-' || (1 + (users.rowid + i * 67) % ${TEAMS}), iif(i = 1, 'owner', 'member'), 'hand' from users, n`);
  const isCopy = "servers.id like 's-%'";
  await query(`update servers set owner_id = 't-' || (1 + ${serial} / 2 % 199) where ${isCopy} and ${serial} % 2`);
  await query(`update servers set limited = 1 where ${isCopy} and ${serial} % 5 = 0`);
  await query(`${upTo(2)} insert into server_teams
    select id, 't-' || (1 + (${serial} / 5 + i * 31) % ${TEAMS}) from servers, n where limited`);
  // The toolbox has two limited servers, which the user has through the last of their teams.
  await query(
    `insert or ignore into server_teams select server_id, (select max(team_id) from team_members where user_id = ?1)
      from toolbox_items where toolbox_id = ?1`,
    userId,
  );
  await recountCategories();
}

async function recountCategories() {
  await testbed.product.query("delete from categories");
  await testbed.product.query(`insert into categories
    select category, sum(not limited), category from servers where category is not null group by category`);
  await testbed.product.query(`insert or replace into limited_categories
    select audience, json_group_object(id, category) from servers
    join (select id, owner_id as audience from servers union select * from server_teams) using (id)
    where limited and category is not null group by audience`);
}

/** Counts what `action` asks of D1, with the writes that follow its answer. */
async function measure(action: () => Promise<unknown>) {
  const { takeReadCount } = testbed.product;
  const total = { requests: 0, rows: 0 };
  await takeReadCount();
  await action();
  async function isQuiet() {
    const { requests, rows } = await takeReadCount();
    Object.assign(total, { requests: total.requests + requests, rows: total.rows + rows });
    return requests === 0;
  }
  await expect.poll(isQuiet, { interval: 1000, timeout: 10_000 }).toBe(true);
  return total;
}

test("teams at most double the rows that the market's first page, its categories and a turn read, and add no request", async () => {
  const [admin, user] = await Promise.all([signUpAdmin(testbed.product), signUp(testbed.product)]);
  await publish(admin, admin, (await registerDraft(admin)).slug);
  await fillMarket();
  for (let serial = 1; serial <= TOOLBOX; serial++) await expectSuccess(user.put(`/toolbox/s-${serial}`));

  async function turn(dialogue) {
    const requests = testbed.scriptModel(callThenReport({ name: "s-5__echo", arguments: { text: "heard" } }));
    expect(storedText((await dialogue.turn({ text: "Go" })).records)).toBe("Results: heard");
    expect(requests[0].tools.filter((name) => name.endsWith("__echo"))).toHaveLength(TOOLBOX);
  }
  async function measureAll() {
    const dialogue = await openDialogue(user);
    await measure(() => turn(dialogue));
    return {
      page: await measure(async () => expect((await user.get("/servers")).body.items).toHaveLength(50)),
      categories: await measure(() => expectSuccess(user.get("/categories"))),
      turn: await measure(() => turn(dialogue)),
    };
  }

  const without = await measureAll();
  await addTeams(user.id);
  const withTeams = await measureAll();
  console.log({ without, withTeams });
  for (const name of ["page", "categories", "turn"]) {
    expect(withTeams[name].rows, name).toBeLessThanOrEqual(2 * without[name].rows);
    expect(withTeams[name].requests, name).toBeLessThanOrEqual(without[name].requests);
  }
}, 300_000);

test("a turn with one tool call asks D1 five times, also when the model takes its time", async () => {
  const dialogue = await openDialogue(testbed.user, { servers: [(await addServer(testbed.user)).slug] });
  testbed.scriptModel(async ({ results, tools }) => {
    await sleep(1000);
    return results.length > 0 ? "Done" : { calls: [{ name: tools[0], arguments: { text: "Hi" } }] };
  });
  // The first call to a server also stores what was learned of it.
  await measure(() => dialogue.turn({ text: "Go" }));
  expect((await measure(() => dialogue.turn({ text: "Again" }))).requests).toBe(5);
});
