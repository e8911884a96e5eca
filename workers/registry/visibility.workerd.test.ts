import { env } from "cloudflare:workers";
import { eq, sql } from "drizzle-orm";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { signedIn } from "../../test/support/principals.ts";
import { access } from "../access/access.ts";
import { ANONYMOUS } from "../access/principal.ts";
import { RULES } from "../access/rules.ts";
import { allowedRevision, isAllowed, isOwnedBy } from "../access/sql.ts";
import { anyMemberOf, findActiveUser, storedPrincipal } from "../accounts/principals.ts";
import { teamMembers, teams, users } from "../accounts/tables.ts";
import { explain } from "../contract/reasons/explain.ts";
import { commitBatch, database } from "../platform/storage/database.ts";
import { reviews, revisions, servers, serverTeams, trials } from "./tables.ts";
import { revisionFacts, serverFacts } from "./visibility.ts";

const db = database(env);
const USER_IDS = ["ann", "bob", "cat"];
const TEAM_IDS = ["red", "green", "blue"];
const REVISIONS = [1, 2, 3];
const SERVER_ACTIONS = Object.keys(RULES).filter((action) => action !== "revision.read");
const time = new Date(0);

// The fields vary on their own, so the rules also meet states that no sequence of requests would reach.
const anyRevision = fc.constantFrom(...REVISIONS);
const anyServer = fc.record({
  ownerId: fc.constantFrom(...USER_IDS, ...TEAM_IDS, null),
  limited: fc.boolean(),
  limitedTo: fc.subarray(TEAM_IDS),
  status: fc.constantFrom("draft", "published", "suspended"),
  latestRevision: anyRevision,
  approvedRevision: fc.constantFrom(...REVISIONS, null, null),
  lastLogNumber: fc.nat(1),
  publishedAt: fc.constantFrom(null, time),
  approved: fc.subarray(REVISIONS),
  reviews: fc.array(
    fc.record({ revision: anyRevision, status: fc.constantFrom("pending", "pending", "approved", "rejected") }),
    { maxLength: 2 },
  ),
  trials: fc.dictionary(fc.constantFrom(...USER_IDS), anyRevision, { maxKeys: 2, noNullPrototype: true }),
});
const anyPerson = (id) =>
  fc
    .tuple(
      fc.constantFrom("user", "reviewer", "admin"),
      fc.dictionary(fc.constantFrom(...TEAM_IDS), fc.constantFrom("member", "owner"), { noNullPrototype: true }),
    )
    .map(([role, teamRoles]) => signedIn(id, role, teamRoles));
const anyOrganisation = fc.record({
  people: fc.tuple(...USER_IDS.map(anyPerson)),
  settings: fc.record({ publicMarket: fc.boolean(), openRegistration: fc.boolean(), passwordsOn: fc.boolean() }),
  market: fc
    .array(anyServer, { minLength: 8, maxLength: 8 })
    .map((market) => market.map((server, index) => ({ ...server, id: `server-${index}` }))),
});

function store({ people, market }) {
  const listing = { hash: "", offerHash: "", url: "", auth: {}, name: "", description: "", toolCount: 0 };
  const lists = { tags: [], starters: [], findings: [], tools: [] };
  return commitBatch(env, [
    ...[trials, reviews, revisions, serverTeams, servers, users, teams].map((table) => db.delete(table)),
    db.insert(teams).values(TEAM_IDS.map((id) => ({ id, slug: id, name: id, createdAt: time }))),
    ...people.flatMap(({ user, teams }) => [
      db.insert(users).values({ ...user, createdAt: time, updatedAt: time }),
      ...Object.entries(teams).map(([teamId, role]) =>
        db.insert(teamMembers).values({ userId: user.id, teamId, role, source: "hand" }),
      ),
    ]),
    ...market.flatMap(({ id, ...server }) => {
      const row = { serverId: id, createdAt: time };
      return [
        db.insert(servers).values({ ...server, ...row, id, slug: id, reviewId: `${id} 0` }),
        db.insert(revisions).values(
          REVISIONS.map((number) => ({
            ...{ ...row, ...listing, ...lists, number },
            approvedAt: server.approved.includes(number) ? time : null,
          })),
        ),
        ...server.limitedTo.map((teamId) => db.insert(serverTeams).values({ serverId: id, teamId })),
        ...server.reviews.map((review, index) =>
          db.insert(reviews).values({ ...row, ...review, id: `${id} ${index}` }),
        ),
        ...Object.entries(server.trials).map(([userId, revision]) =>
          db.insert(trials).values({ ...row, userId, revision }),
        ),
      ];
    }),
  ]);
}

/** Works a server's facts out without SQL, so that the registry's expressions are checked too. */
function factsOf(server, { user, teams }) {
  const [newest] = server.reviews;
  return {
    ownerId: server.ownerId,
    draft: server.status === "draft",
    published: server.status === "published",
    suspended: server.status === "suspended",
    open: !server.limited,
    inAudience: server.limitedTo.some((teamId) => teams?.[teamId]),
    submitted: server.lastLogNumber > 0 || server.publishedAt !== null,
    neverApproved: server.approvedRevision === null,
    latestRevision: server.latestRevision,
    approvedRevision: server.approvedRevision,
    pendingRevision: newest?.status === "pending" ? newest.revision : null,
    triedRevision: server.trials[user?.id] ?? null,
  };
}

/** Lists each principal with its form in SQL. A user whose id alone is known must get what their cookie gets. */
function principalsOf(byCookie) {
  const byToken = { ...byCookie[0], via: { type: "token", id: "token" } };
  const teams = { [TEAM_IDS[0]]: "member" };
  const teamToken = { user: null, teams, via: byToken.via };
  return [
    [{ user: { id: "any member", role: "user" }, teams, via: { type: "cookie" } }, anyMemberOf(sql`${TEAM_IDS[0]}`)],
    ...[ANONYMOUS, byToken, teamToken, ...byCookie].map((principal) => [principal, principal]),
    ...byCookie.map((principal) => [principal, storedPrincipal(principal.user.id)]),
  ];
}

const asBoolean = (condition) => sql`coalesce(${condition}, 0)`.mapWith(Boolean);

test("the function and the SQL agree on every action, for random users, teams, servers, limits, reviews and trials", async () => {
  const seen = new Set();
  function decide(principal, action, facts) {
    const { allowed, reason, revision = null } = access(principal, action, facts);
    seen.add(`${action}: ${reason}`);
    return { allowed, revision };
  }

  async function compare(principal, inSql, { market, settings }) {
    const facts = serverFacts(inSql);
    const settingsInSql = Object.entries(settings).map(([name, isOn]) => [name, sql.raw(String(isOn))]);
    const allFacts = { ...facts, ...Object.fromEntries(settingsInSql) };
    const decisions = SERVER_ACTIONS.map((action) => [
      action,
      {
        allowed: asBoolean(isAllowed(inSql, action, allFacts)),
        revision: sql`${allowedRevision(inSql, action, allFacts)}`,
      },
    ]);
    const own = asBoolean(isOwnedBy(servers.ownerId, principal.user?.id ?? "nobody"));
    const read = (fields) => db.select(fields).from(servers).orderBy(servers.id);
    expect(await read({ facts, own })).toEqual(
      market.map((server) => ({
        facts: factsOf(server, principal),
        own: access(principal, "personal.use", server).allowed,
      })),
    );
    // The actions are read a few at a time, because a statement takes at most 100 parameters.
    for (const some of Map.groupBy(decisions, (_, index) => index % 6).values()) {
      expect(await read(Object.fromEntries(some))).toEqual(
        market.map((server) =>
          Object.fromEntries(
            some.map(([action]) => [action, decide(principal, action, { ...factsOf(server, principal), ...settings })]),
          ),
        ),
      );
    }

    const [server] = market;
    const readable = await db
      .select({ allowed: asBoolean(isAllowed(inSql, "revision.read", revisionFacts(server))) })
      .from(revisions)
      .where(eq(revisions.serverId, server.id))
      .orderBy(revisions.number);
    expect(readable.map(({ allowed }) => allowed)).toEqual(
      REVISIONS.map((number) => {
        const submitted = server.reviews.some(({ revision }) => revision === number);
        const facts = { ownerId: server.ownerId, approved: server.approved.includes(number), submitted };
        return decide(principal, "revision.read", facts).allowed;
      }),
    );
  }

  await fc.assert(
    fc.asyncProperty(anyOrganisation, async (organisation) => {
      const { people } = organisation;
      await store(organisation);
      for (const { user, teams } of people) expect(await findActiveUser(env, user.id)).toEqual({ user, teams });
      await Promise.all(principalsOf(people).map(([principal, inSql]) => compare(principal, inSql, organisation)));
    }),
    { seed: 14, numRuns: 12, endOnFailure: true },
  );

  const outcomes = Object.entries(RULES).flatMap(([action, { grounds, refusal }]) =>
    [...Object.keys(grounds), explain(refusal).message].map((reason) => `${action}: ${reason}`),
  );
  expect(
    outcomes.filter((outcome) => !seen.has(outcome)),
    "outcomes that no run reached",
  ).toEqual([]);
}, 60_000);
