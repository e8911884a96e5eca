import { env } from "cloudflare:workers";
import { expect, test } from "vitest";
import { storeUser } from "../../test/support/stored-users.ts";
import { expireNotifications } from "../accounts/notifications.ts";
import { issueInvitation } from "../accounts/sign-in/invitations.ts";
import { makeRoomForSessionStatement } from "../accounts/sign-in/sessions.ts";
import { createTeam } from "../accounts/teams/teams.ts";
import { recordLink } from "../accounts/token-links.ts";
import { issueApiToken } from "../accounts/tokens.ts";
import { LIMITS } from "../contract/limits.ts";
import { addAuthorization } from "../gateway/oauth/authorizations.ts";

const QUOTA = Symbol("the storage quota");

/**
 * What keeps each table and store from growing without end: the storage quota, a key of `LIMITS`, or a sentence. A new
 * table or binding fails the first test until it is here.
 */
const BOUNDS = {
  ...Object.fromEntries(
    [
      ["dialogues", "records", "shares", "share_records", "DIALOGUE", "toolboxes", "toolbox_items"],
      ["servers", "revisions", "app_pages", "reviews", "review_log", "oauth_client_pins", "test_cases", "TESTER"],
    ].flatMap((names) => names.map((name) => [name, QUOTA])),
  ),
  api_tokens: "tokensPerUser",
  team_tokens: "tokensPerTeam",
  gateway_authorizations: "clientsPerUser",
  gateway_approvals: "approvalsPerOwner",
  sessions: "sessionsPerUser",
  token_links: "linksPerUser",
  notifications: "notificationsPerUser",
  invitations: "unusedInvitations",
  teams: "teams",
  server_teams: "teamsPerServer",
  webhooks: "webhooks",
  WEBHOOK: "webhooks",
  catalog_sources: "catalogSources",
  catalog_entries: "sourceEntries",
  users: "SIGNUP decides who gets an account.",
  logins: "One for each user and provider.",
  model_keys: "One for each user and provider.",
  team_members: "One for each user and team.",
  credentials: "One for each holder and server.",
  GRANT: "One for each holder and server.",
  KV: "One for each credential, and the rest expires.",
  trials: "One for each reviewer and server.",
  client_secrets: "One for each client that a revision in use names.",
  health: "One for each URL that a revision has.",
  kept_slugs: "One for each server that a reviewer has approved.",
  categories: "Only published servers have any.",
  limited_categories: "Only published servers have any.",
  search_listings: "Only published servers have any.",
  search_postings: "Only published servers have any.",
  search_terms: "Only published servers have any.",
  health_checks: "They expire, and the sweep makes them.",
  tool_days: "They expire, and there is one for each tool and day.",
  audit_entries: "They expire after AUDIT_DAYS. USER_DAILY_CALLS and USER_DAILY_ENTRIES limit those of a day.",
  verifications: "They expire, and have the rate of sign-ins.",
  oauth_sign_ins: "They expire, and have the rate of inspections.",
  backup_sessions: "They expire, and have the rate of sign-ins.",
  OAUTH_KV: "Clients, grants and tokens expire, and each has a rate.",
  LEDGER: "It sums the usage of each user, model and day.",
  GATEWAY: "It keeps a limited number of sessions.",
  LINK: "It holds only a socket.",
  storage_items: "One for each thing that is counted.",
  storage_totals: "One for each user and team.",
  backup_changes: "It is emptied when a backup ends.",
  unfinished_restore: "It has one row.",
  sample_stamp: "It has one row.",
  d1_migrations: "One for each migration.",
};

const column = async (sql: string) => (await env.DB.prepare(sql).raw()).flat();
const addRows = (table: string, count: number, values: string) =>
  env.DB.prepare(`with recursive n(i) as (select 1 union all select i + 1 from n where i < ${count})
    insert into ${table} select ${values} from n`).run();
const FUTURE = Date.now() + 86_400_000;
const ann = await storeUser("ann");

test("every table and store has a bound", async () => {
  const tables = await column(
    "select name from sqlite_master where type = 'table' and name not glob 'sqlite_*' and name not glob '_cf_*'",
  );
  const stores = Object.keys(env)
    .filter((name) => !name.startsWith("__VITEST"))
    .filter((name) => /Namespace$|Bucket$/.test(env[name]?.constructor.name));
  expect(Object.keys(BOUNDS).sort()).toEqual([...tables, ...stores].sort());
  const named = Object.values(BOUNDS).filter((bound) => bound !== QUOTA && !bound.endsWith("."));
  expect(named.filter((name) => !(name in LIMITS))).toEqual([]);
});

test("each table under the quota has the triggers that count it, which a rebuild of it would drop", async () => {
  const counted = Object.keys(BOUNDS).filter((name) => BOUNDS[name] === QUOTA && !(name in env));
  expect(await column("select name from sqlite_master where type = 'trigger'")).toEqual(
    expect.arrayContaining(counted.flatMap((table) => [`count_added_${table}`, `count_deleted_${table}`])),
  );
});

test.each([
  [
    "teams",
    LIMITS.teams,
    "i, i, '', null, 0, null",
    (slug) => createTeam(env, ann, { slug, name: "A team" }),
    "too_many_teams",
  ],
  [
    "invitations",
    LIMITS.unusedInvitations,
    `i, i, '', null, 0, ${FUTURE}, null`,
    (note) => issueInvitation({ ...env, SIGNUP: "invite" }, ann, { note, days: 1 }),
    "too_many_invitations",
  ],
  [
    "gateway_authorizations (id, user_id, name, returns_to, created_at, expires_at)",
    LIMITS.clientsPerUser,
    `i, 'ann', '', '', 0, ${FUTURE}`,
    (id) => addAuthorization(env, ann, { id, requestId: id, name: "", returnsTo: "", toolbox: "default" }),
    "too_many_clients",
  ],
])("of two requests for the last place in %s, one is refused", async (table, limit, values, make, reason) => {
  await addRows(table, limit - 1, values);
  const outcomes = await Promise.allSettled(["one", "two"].map(make));
  expect(outcomes.flatMap((outcome) => outcome.reason?.explanation.reason ?? [])).toEqual([reason]);
  expect(await column(`select count(*) from ${table.split(" ")[0]}`)).toEqual([limit]);
});

test("expired invitations give way to a new one", async () => {
  await env.DB.exec("update invitations set expires_at = 0");
  await issueInvitation({ ...env, SIGNUP: "invite" }, ann, { note: "new", days: 1 });
  expect(await column("select note from invitations")).toEqual(["new"]);
});

test("the oldest session, link and notification give way", async () => {
  const oldestAndCount = (table: string, id = "id") =>
    column(`select min(cast(${id} as integer)), count(*) from ${table}`);

  await addRows(
    "sessions (id, user_id, token, expires_at, created_at, updated_at)",
    LIMITS.sessionsPerUser,
    `i, 'ann', i, ${FUTURE} + i, 0, 0`,
  );
  await makeRoomForSessionStatement(env, "ann");
  expect(await oldestAndCount("sessions")).toEqual([2, LIMITS.sessionsPerUser - 1]);

  const { id, token } = await issueApiToken(env, ann, { name: "link" });
  await addRows("token_links", LIMITS.linksPerUser, `i, '${id}'`);
  await recordLink(env, "ann", "1", token);
  expect(await oldestAndCount("token_links", "url")).toEqual([1, LIMITS.linksPerUser]);
  await recordLink(env, "ann", "5000", token);
  expect(await oldestAndCount("token_links", "url")).toEqual([2, LIMITS.linksPerUser]);

  const notification = `i, 'ann', 'review.requested', '', null, ${Date.now()} + i, 0`;
  await addRows("notifications", LIMITS.notificationsPerUser + 5, notification);
  await expireNotifications(env);
  expect(await oldestAndCount("notifications")).toEqual([6, LIMITS.notificationsPerUser]);
});
