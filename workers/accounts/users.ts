import {
  and,
  eq,
  exists,
  getTableColumns,
  gt,
  isNotNull,
  lt,
  ne,
  not,
  or,
  param,
  type SQL,
  type SQLWrapper,
  sql,
} from "drizzle-orm";
import type { BatchResponse } from "drizzle-orm/batch";
import { alias, QueryBuilder, type SQLiteColumn } from "drizzle-orm/sqlite-core";
import { z } from "zod";
import { isOwnedBy, isRefused } from "../access/sql.ts";
import { type Actor, auditStatement, type Fact } from "../audit/entries.ts";
import type { Member, MemberChanges, MemberQuery } from "../contract/accounts.ts";
import type { Page, UserRef } from "../contract/common.ts";
import { apiError } from "../platform/errors.ts";
import { readCursor, toPage } from "../platform/pagination.ts";
import { commitAfter, database, isNotNullViolation, retryQuery, type Statement } from "../platform/storage/database.ts";
import { isDeactivated, storedPrincipal } from "./principals.ts";
import { withdrawIssuedByStatements } from "./sign-in/invitations.ts";
import { logins, users, verifications } from "./tables.ts";

/** A sign-up younger than this may still be running. */
const SIGN_UP_GRACE_MS = 10_000;

/** A search ignores the case of this many different letters outside ASCII. Each takes two of D1's 100 parameters. */
const MAX_FOLDED_LETTERS = 24;

const others = alias(users, "others");

function selectOfUser(column: SQLWrapper, userId: SQLWrapper | string): SQL {
  return sql`(select ${column} from ${users} where ${eq(users.id, userId)})`;
}

/** The id itself while its user exists, or else null, so that a write of a deleted user's row is refused. */
export function existingUserId(userId: SQLWrapper): SQL {
  return selectOfUser(users.id, userId);
}

/** The name of the user with this id, or null if there is none, for a query of another part. */
export function userNameOf(userId: SQLWrapper | string): SQL<string | null> {
  return sql`${selectOfUser(users.name, userId)}`;
}

/** The id and address of the user with this id, or null if there is none. */
export function userRefOf(userId: SQLWrapper): SQL<UserRef | null> {
  const json = selectOfUser(sql`json_object('id', ${users.id}, 'email', ${users.email})`, userId);
  return sql`${json}`.mapWith((text: string): UserRef | null => JSON.parse(text));
}

/** Finds the addresses of those of the users who exist, by their ids. */
export async function findEmails(env: Env, userIds: string[]): Promise<Map<string, string>> {
  const rows = await retryQuery(() =>
    database(env)
      .select({ id: users.id, email: users.email })
      .from(sql`json_each(${JSON.stringify(userIds)}) wanted`)
      .crossJoin(users)
      .where(eq(users.id, sql`wanted.value`)),
  );
  return new Map(rows.map(({ id, email }) => [id, email]));
}

/**
 * Commits a batch that stores something of a user's, and gives its results. It fails whole if the user has been deleted
 * since their request began, so that nothing is stored without an owner.
 */
export async function commitForUser<const Statements extends Statement[]>(
  env: Env,
  userId: string,
  statements: Statements,
): Promise<BatchResponse<Statements>> {
  const db = database(env);
  // SQLite has no assertion. This does nothing while the user exists, and otherwise inserts a row that is refused.
  const nulls = sql.join(
    Object.keys(getTableColumns(users)).map(() => sql`null`),
    sql`, `,
  );
  const assertion = db.insert(users).select(sql`select ${nulls} where ${selectOfUser(users.id, userId)} is null`);
  try {
    const batch: [Statement, ...Statements] = [assertion, ...statements];
    const [, ...results]: [unknown, ...BatchResponse<Statements>] = await db.batch(batch);
    return results;
  } catch (error) {
    throw isNotNullViolation(error, "users.id") ? apiError("account_deleted") : error;
  }
}

/** This condition goes into a write's `where`, so that checking and writing are one atomic step. */
export function activeAdminExists(exceptUserId?: string): SQL {
  return exists(
    new QueryBuilder()
      .select({ id: others.id })
      .from(others)
      .where(
        and(
          eq(others.role, "admin"),
          eq(others.active, true),
          exceptUserId === undefined ? undefined : ne(others.id, exceptUserId),
        ),
      ),
  );
}

/** The condition that the deployment has any user. */
export const HAS_USERS = sql`exists (select 1 from ${users})`;

export async function hasUsers(env: Env): Promise<boolean> {
  return (await retryQuery(() => database(env).$count(users))) > 0;
}

/** Whether the deployment has no admin yet. */
export async function needsSetup(env: Env): Promise<boolean> {
  return (await retryQuery(() => database(env).$count(users, eq(users.role, "admin")))) === 0;
}

/**
 * Deletes a user whose sign-up broke off, which frees the email address. better-auth writes the user and then their
 * login, and D1 has no transaction that spans the two.
 */
export async function dropUnfinishedSignUp(env: Env, email: string): Promise<void> {
  const db = database(env);
  const hasLogin = exists(db.select({ id: logins.id }).from(logins).where(eq(logins.userId, users.id)));
  const isStale = lt(users.createdAt, new Date(Date.now() - SIGN_UP_GRACE_MS));
  await db.delete(users).where(and(eq(users.email, email.toLowerCase()), isStale, not(hasLogin)));
}

/** Whether the user can sign in with a password. One who came through a provider has none. */
export async function hasPassword(env: Env, userId: string): Promise<boolean> {
  const isPasswordOfUser = and(isOwnedBy(logins.userId, userId), isNotNull(logins.password));
  return (await retryQuery(() => database(env).$count(logins, isPasswordOfUser))) > 0;
}

export function deleteResetLinksStatement(env: Env, userId: string): Statement {
  return database(env).delete(verifications).where(eq(verifications.value, userId));
}

export async function listUsers(env: Env, query: MemberQuery): Promise<Page<Member>> {
  const after = readCursor(query, z.string());
  const matches = query.q ? containsIgnoringCase(sql`${users.name} || ' ' || ${users.email}`, query.q) : undefined;
  const rows = await retryQuery(() =>
    database(env)
      .select()
      .from(users)
      .where(and(matches, after === undefined ? undefined : gt(users.email, after)))
      .orderBy(users.email)
      .limit(query.limit + 1),
  );
  return toPage(rows.map(toMember), query, (member) => member.email);
}

/** SQLite changes the case of ASCII letters only, so the other letters of `wanted` are made capitals one by one. */
function containsIgnoringCase(text: SQL, wanted: string): SQL {
  const letters = [...new Set(wanted.toLowerCase().match(/(?![a-z])\p{Ll}/gu))].slice(0, MAX_FOLDED_LETTERS);
  const folded = letters.reduce((inner, letter) => sql`replace(${inner}, ${letter}, ${letter.toUpperCase()})`, text);
  const foldedWanted = letters.reduce((inner, letter) => inner.replaceAll(letter, letter.toUpperCase()), wanted);
  return sql`instr(upper(${folded}), upper(${foldedWanted}))`;
}

export async function getUser(env: Env, id: string): Promise<Member> {
  const [row] = await retryQuery(() => database(env).select().from(users).where(eq(users.id, id)));
  if (!row) throw apiError("user_not_found");
  return toMember(row);
}

export async function getUserByEmail(env: Env, email: string): Promise<Member> {
  const [row] = await retryQuery(() => database(env).select().from(users).where(eq(users.email, email.toLowerCase())));
  if (!row) throw apiError("account_not_found", { email });
  return toMember(row);
}

export async function changeUser(env: Env, actor: Actor | null, id: string, changes: MemberChanges): Promise<Member> {
  const demotes = changes.active === false || (changes.role !== undefined && changes.role !== "admin");
  const db = database(env);
  const isChangeable = and(eq(users.id, id), demotes ? or(ne(users.role, "admin"), activeAdminExists(id)) : undefined);
  const record = (column: SQLiteColumn, value: unknown, fact: Fact) =>
    value === undefined
      ? []
      : auditStatement(
          env,
          actor,
          { ...fact, subject: id },
          { from: users, where: and(isChangeable, sql`${column} is not ${param(value, column)}`) },
        );
  const entries = [
    record(users.role, changes.role, { action: "user.role_changed", detail: changes.role }),
    record(users.active, changes.active, { action: changes.active ? "user.reactivated" : "user.deactivated" }),
    record(users.dailyTokens, changes.dailyTokens, { action: "user.changed", detail: "dailyTokens" }),
    record(users.emailVerified, changes.emailVerified, { action: "user.changed", detail: "emailVerified" }),
  ].flat();
  const [[row]] = await commitAfter(env, entries, [
    db
      .update(users)
      .set({ ...changes, updatedAt: new Date() })
      .where(isChangeable)
      .returning(),
    // A former or deactivated admin could otherwise take another admin's account with a reset link that they had kept.
    db
      .delete(verifications)
      .where(and(eq(verifications.issuedBy, id), isRefused(storedPrincipal(id), "route.admin", {}))),
    ...withdrawIssuedByStatements(env, actor, id, isDeactivated(id)),
  ]);
  if (row) return toMember(row);
  await getUser(env, id);
  throw apiError("last_admin");
}

function toMember(row: typeof users.$inferSelect): Member {
  const { id, name, email, role, dailyTokens, active, emailVerified, createdAt } = row;
  return { id, name, email, role, dailyTokens, active, emailVerified, createdAt: createdAt.toISOString() };
}
