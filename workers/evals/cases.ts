import { and, eq, inArray, sql } from "drizzle-orm";
import type { RunnableQuery } from "drizzle-orm/runnable-query";
import { isOwnedBy } from "../access/sql.ts";
import { LIMITS } from "../contract/limits.ts";
import type { NewTestCase, TestCase } from "../contract/market/evals.ts";
import { toolsForModel } from "../host/loop/tool-selection.ts";
import { type ApiError, apiError, invalidField } from "../platform/errors.ts";
import { database, isUniqueViolation, retryQuery, type Statement } from "../platform/storage/database.ts";
import { sqlList } from "../platform/storage/queries.ts";
import { withinStorageQuota } from "../quotas/room.ts";
import type { ServerWithLatest } from "../registry/listings/listings.ts";
import { serverExists, slugOfServer } from "../registry/visibility.ts";
import { testCases } from "./tables.ts";

const STARTER_ID_PREFIX = "starter-";

function readSavedCases(env: Env, serverId: string): Promise<(NewTestCase & { id: string })[]> {
  const { id, prompt, expected, createdAt } = testCases;
  return retryQuery(() =>
    database(env)
      .select({ id, prompt, expected })
      .from(testCases)
      .where(eq(testCases.serverId, serverId))
      .orderBy(createdAt, sql`rowid`),
  );
}

function isToolMissing({ latest }: ServerWithLatest, { expected }: NewTestCase): boolean {
  return expected.type === "tool" && !toolsForModel(latest.tools).some(({ name }) => name === expected.tool);
}

/** Refuses a case that expects a tool which the server lacks. `path` is where the request has the case. */
export function requireExpectedTool(tested: ServerWithLatest, testCase: NewTestCase, path = ""): void {
  if (!isToolMissing(tested, testCase)) return;
  throw invalidField(`${path}expected.tool`, "expected_tool_unknown", { revision: tested.latest.number });
}

/**
 * Lists the listing's starter prompts, then the saved cases. Starters are read from the listing and not copied, so they
 * change with it.
 */
export async function listCases(env: Env, tested: ServerWithLatest): Promise<TestCase[]> {
  const saved = await readSavedCases(env, tested.server.id);
  const starters = [...new Set(tested.latest.starters)].flatMap((prompt, index): TestCase[] =>
    saved.some((savedCase) => savedCase.prompt === prompt)
      ? []
      : [{ id: STARTER_ID_PREFIX + index, prompt, expected: { type: "any" }, starter: true, toolMissing: false }],
  );
  return [
    ...starters,
    ...saved.map((savedCase) => ({ ...savedCase, starter: false, toolMissing: isToolMissing(tested, savedCase) })),
  ];
}

export async function addCase(env: Env, tested: ServerWithLatest, input: NewTestCase): Promise<TestCase> {
  const db = database(env);
  const id = crypto.randomUUID();
  const { server } = tested;
  const savedCount = db.$count(testCases, eq(testCases.serverId, server.id));
  // The check and the insert are one statement, so neither a parallel request nor the server's deletion can come
  // between them.
  const row = sql`select ${id}, ${server.id}, ${server.ownerId}, ${input.prompt}, ${JSON.stringify(input.expected)},
    ${Date.now()} where ${serverExists(server.id)} and ${savedCount} < ${LIMITS.casesPerServer}`;
  const saved = await checkAndWrite(
    env,
    tested,
    input,
    db.insert(testCases).select(row).returning({ id: testCases.id }),
  );
  if (saved) return saved;
  throw apiError("too_many_cases", { limit: LIMITS.casesPerServer });
}

export async function replaceCase(
  env: Env,
  tested: ServerWithLatest,
  id: string,
  input: NewTestCase,
): Promise<TestCase> {
  const update = database(env).update(testCases).set(input).where(matchesCase(tested, id));
  const saved = await checkAndWrite(env, tested, input, update.returning({ id: testCases.id }));
  if (!saved) throw noSavedCase(id);
  return saved;
}

/** Checks the case, then runs `write`. Returns undefined if it wrote no row. */
async function checkAndWrite(
  env: Env,
  tested: ServerWithLatest,
  input: NewTestCase,
  write: RunnableQuery<{ id: string }[], "sqlite">,
): Promise<TestCase | undefined> {
  requireExpectedTool(tested, input);
  const commit = (checks: Statement[]) => database(env).batch([write, ...checks]);
  const [[row]] = await withinStorageQuota(env, tested.server.ownerId, commit).catch((error: unknown) => {
    if (!isUniqueViolation(error)) throw error;
    throw apiError("case_exists");
  });
  return row && { id: row.id, ...input, starter: false, toolMissing: false };
}

export async function deleteCase(env: Env, tested: ServerWithLatest, id: string): Promise<void> {
  const deleted = await database(env).delete(testCases).where(matchesCase(tested, id)).returning({ id: testCases.id });
  if (deleted.length === 0) throw noSavedCase(id);
}

function matchesCase({ server }: ServerWithLatest, id: string) {
  return and(eq(testCases.serverId, server.id), eq(testCases.id, id));
}

function noSavedCase(id: string): ApiError {
  if (!id.startsWith(STARTER_ID_PREFIX)) return apiError("case_not_found");
  return apiError("case_is_starter");
}

export function deleteServerCasesStatement(env: Env, serverId: string): Statement {
  return database(env).delete(testCases).where(eq(testCases.serverId, serverId));
}

export function deleteOwnCasesStatement(env: Env, ownerId: string): Statement {
  return database(env).delete(testCases).where(isOwnedBy(testCases.ownerId, ownerId));
}

/** Gives the cases of these servers to the servers' new owner. */
export function transferCasesStatement(env: Env, serverIds: string[], ownerId: string): Statement {
  return database(env)
    .update(testCases)
    .set({ ownerId })
    .where(inArray(testCases.serverId, sqlList(serverIds)));
}

/** Yields an account's saved cases, reading one server's at a time. */
export async function* exportTestCases(env: Env, ownerId: string): AsyncGenerator<NewTestCase & { server: string }> {
  const slugOfCase = slugOfServer(testCases.serverId);
  const serversWithCases = await database(env)
    .selectDistinct({ id: testCases.serverId, slug: slugOfCase })
    .from(testCases)
    .where(isOwnedBy(testCases.ownerId, ownerId))
    .orderBy(slugOfCase);
  for (const { id, slug } of serversWithCases) {
    if (slug === null) continue;
    for (const { prompt, expected } of await readSavedCases(env, id)) yield { server: slug, prompt, expected };
  }
}
