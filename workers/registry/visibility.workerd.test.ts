import { env } from "cloudflare:workers";
import { eq, sql } from "drizzle-orm";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { signedIn } from "../../test/support/principals.ts";
import { access } from "../access/access.ts";
import { ANONYMOUS } from "../access/principal.ts";
import { RULES } from "../access/rules.ts";
import { allowedRevision, isAllowed, isOwnedBy } from "../access/sql.ts";
import { users } from "../accounts/tables.ts";
import { storedPrincipal } from "../accounts/users.ts";
import { explain } from "../contract/reasons/explain.ts";
import { commitBatch, database } from "../platform/storage/database.ts";
import { reviews, revisions, servers, trials } from "./tables.ts";
import { revisionFacts, serverFacts } from "./visibility.ts";

const db = database(env);
const USER_IDS = ["ann", "bob", "cat"];
const REVISIONS = [1, 2, 3];
const SERVER_ACTIONS = Object.keys(RULES).filter((action) => action !== "revision.read");
const time = new Date(0);

// The fields vary on their own, so the rules also meet states that no sequence of requests would reach.
const anyRevision = fc.constantFrom(...REVISIONS);
const anyServer = fc.record({
  ownerId: fc.constantFrom(...USER_IDS, null),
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
const anyMarket = fc.record({
  roles: fc.tuple(...USER_IDS.map(() => fc.constantFrom("user", "reviewer", "admin"))),
  market: fc
    .array(anyServer, { minLength: 8, maxLength: 8 })
    .map((market) => market.map((server, index) => ({ ...server, id: `server-${index}` }))),
});

function store({ roles, market }) {
  const listing = { hash: "", offerHash: "", url: "", auth: {}, name: "", description: "", toolCount: 0 };
  const lists = { tags: [], starters: [], findings: [], tools: [] };
  return commitBatch(env, [
    ...[trials, reviews, revisions, servers, users].map((table) => db.delete(table)),
    ...USER_IDS.map((id, index) =>
      db.insert(users).values({ ...signedIn(id, roles[index]).user, createdAt: time, updatedAt: time }),
    ),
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
function factsOf(server, { user }) {
  const [newest] = server.reviews;
  return {
    ownerId: server.ownerId,
    published: server.status === "published",
    suspended: server.status === "suspended",
    submitted: server.lastLogNumber > 0 || server.publishedAt !== null,
    neverApproved: server.approvedRevision === null,
    latestRevision: server.latestRevision,
    approvedRevision: server.approvedRevision,
    pendingRevision: newest?.status === "pending" ? newest.revision : null,
    triedRevision: server.trials[user?.id] ?? null,
  };
}

/** Lists each principal with its form in SQL. A user whose id alone is known must get what their cookie gets. */
function principalsOf(roles) {
  const byCookie = USER_IDS.map((id, index) => signedIn(id, roles[index]));
  const byToken = { ...byCookie[0], via: { type: "token", id: "token" } };
  return [
    ...[ANONYMOUS, byToken, ...byCookie].map((principal) => [principal, principal]),
    ...byCookie.map((principal) => [principal, storedPrincipal(principal.user.id)]),
  ];
}

const asBoolean = (condition) => sql`coalesce(${condition}, 0)`.mapWith(Boolean);

test("the function and the SQL agree on every action, for random users, servers, reviews and trials", async () => {
  const seen = new Set();
  function decide(principal, action, facts) {
    const { allowed, reason, revision = null } = access(principal, action, facts);
    seen.add(`${action}: ${reason}`);
    return { allowed, revision };
  }

  async function compare(principal, inSql, market) {
    const facts = serverFacts(inSql);
    const decisions = SERVER_ACTIONS.map((action) => [
      action,
      { allowed: asBoolean(isAllowed(inSql, action, facts)), revision: sql`${allowedRevision(inSql, action, facts)}` },
    ]);
    const own = asBoolean(isOwnedBy(servers.ownerId, principal.user?.id ?? "nobody"));
    const read = (fields) => db.select(fields).from(servers).orderBy(servers.id);
    expect(await read({ facts, own })).toEqual(
      market.map((server) => ({
        facts: factsOf(server, principal),
        own: access(principal, "personal.use", server).allowed,
      })),
    );
    // The actions are read in two halves, because a statement takes at most 100 parameters.
    for (const half of [decisions.slice(0, 8), decisions.slice(8)]) {
      expect(await read(Object.fromEntries(half))).toEqual(
        market.map((server) =>
          Object.fromEntries(half.map(([action]) => [action, decide(principal, action, factsOf(server, principal))])),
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
    fc.asyncProperty(anyMarket, async ({ roles, market }) => {
      await store({ roles, market });
      await Promise.all(principalsOf(roles).map(([principal, inSql]) => compare(principal, inSql, market)));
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
