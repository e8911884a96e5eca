import { env } from "cloudflare:workers";
import { expect, onTestFinished, test, vi } from "vitest";
import { storeUser } from "../../test/support/stored-users.ts";
import { newEntry, storeEntriesStatement } from "../audit/entries.ts";
import { sha256 } from "../platform/bytes.ts";
import { auditRefusalOf } from "../platform/rate-limits.ts";
import { database } from "../platform/storage/database.ts";
import { DAY_MS } from "../platform/time.ts";
import { markAtAuditLimit } from "./audit-limit.ts";
import { teams, teamTokens } from "./tables.ts";
import { findTokenHolder } from "./teams/team-tokens.ts";

const limited = { ...env, RATE_LIMITS: "on", USER_DAILY_CALLS: "300", USER_DAILY_ENTRIES: "200" };

async function addEntries(userId: string, action: string, count: number, at = Date.now()) {
  const user = await storeUser(userId);
  await storeEntriesStatement(
    env,
    Array.from({ length: count }, () => ({ ...newEntry(user, { action }), at })),
  );
}

const readMarks = async () =>
  (await env.DB.prepare("select id, audit_full_until from users where audit_full_until is not null").raw()).flat();

test("the job marks who has reached today's limit, until the day ends or the limit is raised", async () => {
  vi.useFakeTimers({ toFake: ["Date"], now: Date.parse("2027-01-05T21:00Z") });
  onTestFinished(() => void vi.useRealTimers());
  await addEntries("ann", "tool.called", 499);
  await addEntries("ann", "token.created", 1);
  await addEntries("bob", "tool.called", 499);
  await addEntries("bob", "token.created", 2000, Date.now() - DAY_MS);

  await markAtAuditLimit({ ...limited, RATE_LIMITS: "off", DB: undefined });
  const batch = vi.fn((sent) => env.DB.batch(sent));
  await markAtAuditLimit({ ...limited, DB: { prepare: (sql) => env.DB.prepare(sql), batch } });
  const auditFullUntil = Date.parse("2027-01-06T00:00Z");
  expect(await readMarks()).toEqual(["ann", auditFullUntil]);
  const [, { meta }] = await batch.mock.results[0].value;
  expect(meta.rows_read, "Only today's entries are read, each once").toBeLessThan(1100);

  expect(auditRefusalOf(limited, { auditFullUntil })).toMatchObject({
    values: { limit: 500, hours: 3 },
    retryAfterSeconds: 3 * 3600,
  });
  expect(auditRefusalOf({ ...limited, RATE_LIMITS: "off" }, { auditFullUntil })).toBeUndefined();
  await markAtAuditLimit({ ...limited, USER_DAILY_ENTRIES: "201" });
  expect(await readMarks()).toEqual([]);
  vi.setSystemTime(auditFullUntil);
  expect(auditRefusalOf(limited, { auditFullUntil })).toBeUndefined();
});

test("a team's tokens share one limit, which its members' own calls do not count towards", async () => {
  const member = await storeUser("cat");
  const tokens = {};
  for (const team of ["busy", "calm"]) {
    tokens[team] = `madang_team_${team.padEnd(43, "x")}`;
    await database(env).insert(teams).values({ id: team, slug: team, name: team, createdAt: new Date() });
    const token = { id: team, teamId: team, name: "CI", start: "", toolbox: `${team}.work`, createdAt: new Date() };
    await database(env)
      .insert(teamTokens)
      .values({ ...token, hash: await sha256(tokens[team]) });
  }
  const calls = (actor, team: string, length: number) =>
    Array.from({ length }, () => newEntry(actor, { action: "tool.called", toolbox: `${team}.work` }));
  const byToken = (id: string) => ({ user: null, via: { type: "token", id, name: id } });
  await storeEntriesStatement(env, [...calls(byToken("one"), "busy", 250), ...calls(byToken("two"), "busy", 250)]);
  await storeEntriesStatement(env, [...calls(byToken("three"), "calm", 499), ...calls(member, "calm", 10)]);

  await markAtAuditLimit(limited);
  const refusalOf = async (team: string) => auditRefusalOf(limited, await findTokenHolder(env, tokens[team]));
  expect(await refusalOf("busy")).toMatchObject({ reason: "too_many_daily_entries" });
  expect(await refusalOf("calm")).toBeUndefined();
});
