import { afterAll, expect, test } from "vitest";
import { signUp, signUpAdmin } from "../support/caller.ts";
import { expectSuccess } from "../support/market.ts";
import { startFaultyProduct } from "./faulty-product.ts";

const [ENTRIES, START] = [1_000_000, Date.now() - 300 * 86_400_000];

const product = await startFaultyProduct({ SAMPLES: "false" });
afterAll(product.stop);
const { query } = product;

const upTo = (count: number) =>
  `with recursive n(i) as (select 0 union all select i + 1 from n where i < ${count - 1})`;

/**
 * Fills the record in the way that is worst for an index on one column. Each value is common, and no entry has both the
 * server `odd` and the action `tool.called`, or both `server-0` and the team `team-1`.
 */
async function fill(actorIds: string[]) {
  const indexes = await query("select name, sql from sqlite_master where name like 'audit_entries_by_%'");
  // Building an index at the end is much quicker than keeping it up.
  for (const { name } of indexes) await query(`drop index ${name}`);
  await query(
    `${upTo(ENTRIES)} insert into audit_entries (id, at, action, actor, subject, via, outcome, team, server)
      select printf('%07d', i), ?1 + i / 3 * 60000, iif(i % 2, 'server.changed', 'tool.called'),
        ?2 ->> (i % 7 % 4), ?2 ->> (i % 4), 'web', 'ok', iif(i % 3, null, 'team-' || (i / 3 % 20)),
        iif(i % 2, 'odd', 'server-' || (i % 10)) from n`,
    START,
    JSON.stringify(actorIds),
  );
  for (const { sql } of indexes) await query(sql);
}

test("with a million entries, a page reads under 1,000 rows for any filters and any reader", async () => {
  const [admin, user, owner, ownerOfMany] = await Promise.all(
    [signUpAdmin, signUp, signUp, signUp].map((make) => make(product)),
  );
  await query(
    `${upTo(20)} insert into teams (id, slug, name, provider_group, created_at) select 'id-' || i, 'team-' || i, i, null, 0 from n`,
  );
  await query("insert into team_members values (?, 'id-1', 'owner', 'hand')", owner.id);
  await query("insert into team_members select ?, id, 'owner', 'hand' from teams", ownerOfMany.id);
  const readers = { admin, user, owner, ownerOfMany };
  await fill(Object.values(readers).map(({ id }) => id));

  const middle = (days) => new Date(START + days * 86_400_000).toISOString();
  const choices = [
    [{ action: "tool.called" }, { action: "user.deleted" }],
    [{ actor: admin.id }, { actor: owner.id }],
    [{ server: "odd" }, { server: "server-0" }],
    [{ team: "team-1" }],
    [{ since: middle(50), until: middle(100) }],
  ];
  const filters = choices.reduce(
    (made, values) => made.flatMap((one) => [one, ...values.map((value) => ({ ...one, ...value }))]),
    [{}],
  );

  const most = {};
  for (const [name, reader] of Object.entries(readers)) {
    for (const filter of filters) {
      let cursor = "";
      for (const _page of [1, 2]) {
        await product.takeReadCount();
        const page = await expectSuccess(
          reader.get(`/audit?${new URLSearchParams({ ...filter, limit: "100", cursor })}`),
        );
        const { rows } = await product.takeReadCount();
        expect(rows).toBeGreaterThanOrEqual(page.items.length);
        if (rows > (most[name]?.rows ?? 0)) most[name] = { rows, filter };
        cursor = page.nextCursor;
        if (!cursor) break;
        expect(page.items).toHaveLength(100);
      }
    }
  }
  console.log(`The most rows for a page of 100, over ${filters.length} filters:`, JSON.stringify(most));
  expect(Object.entries(most).filter(([, { rows }]) => rows >= 1000)).toEqual([]);
}, 1_200_000);
