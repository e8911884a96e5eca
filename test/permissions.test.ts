import { globSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { ROOT } from "./support/command.ts";

// Whether someone may do something is decided only in workers/access. These are the ways to decide it elsewhere.
const WHOSE = String.raw`(ownerId|userId|callerId|user\??\.id)`;
const PERMISSION_CHECKS = [
  String.raw`\b${WHOSE} [=!]== (?!null|undefined)`,
  String.raw`[=!]== [\w.?]*\b${WHOSE}\b`,
  // A comparison with `users.id` is a join.
  String.raw`\b(eq|ne|inArray)\(\s*(\w+\.)?(ownerId|userId),(?!\s*users\.id)`,
  String.raw`(\b(owner_id|user_id)|\.(ownerId|userId)\}) (=|<>|!=|in\b)`,
  // The messages of a dialogue have roles too: user, assistant and tool.
  String.raw`\brole [=!]== "(reviewer|admin)"`,
  String.raw`\buser\??\.role [=!]==|\(\s*[\w.?]*\buser\??\.role\s*\)`,
  String.raw`\b(eq|ne|inArray)\(\s*(users|others)\.role,`,
  String.raw`\brole\}? (=|<>|!=|in) [('$]`,
].map((pattern) => new RegExp(pattern, "g"));

/** This file keeps the deployment from having no admin. It looks at the roles of others, and permits nothing by them. */
const COUNTS_ADMINS = "workers/accounts/users.ts";

function permissionChecksIn(source: string) {
  return PERMISSION_CHECKS.flatMap((pattern) => source.match(pattern) ?? []);
}

test("no part but workers/access compares an owner or a role: use access, isAllowed or isOwnedBy", () => {
  const found = globSync("workers/**/*.ts", { cwd: ROOT })
    .filter((path) => !path.includes(".test.") && !path.startsWith("workers/access/"))
    .flatMap((path) => permissionChecksIn(readFileSync(join(ROOT, path), "utf8")).map((check) => `${path}: ${check}`));
  expect(found).toEqual(
    ['role !== "admin"', "eq(others.role,", "eq(users.role,", "ne(users.role,"].map(
      (check) => `${COUNTS_ADMINS}: ${check}`,
    ),
  );
});

test.each([
  "server.ownerId === id",
  "id !== principal.user?.id",
  "eq(dialogues.userId, userId)",
  "ne(\n  servers.ownerId, id)",
  "sql`where mine.user_id = ?`",
  'reviewer.role === "admin"',
  'principal.user.role !== "user"',
  "STAFF.includes(principal.user.role)",
  "sql`judge.role <> 'user'`",
])("%j is found", (source) => {
  expect(permissionChecksIn(source)).not.toEqual([]);
});
