import { and, eq, not } from "drizzle-orm";
import { timingSafeEqual } from "hono/utils/buffer";
import type { UserPrincipal } from "../../access/principal.ts";
import { auditStatement, IF_CHANGED } from "../../audit/entries.ts";
import type { User } from "../../contract/accounts.ts";
import { apiError } from "../../platform/errors.ts";
import { settingsOf } from "../../platform/settings.ts";
import { database } from "../../platform/storage/database.ts";
import { userColumns } from "../principals.ts";
import { users } from "../tables.ts";
import { activeAdminExists } from "../users.ts";

// A new deployment has no admin. Whoever has its SETUP_TOKEN becomes the first.

export function isSetupToken(env: Env, token: string): Promise<boolean> {
  return timingSafeEqual(settingsOf(env).SETUP_TOKEN, token);
}

export async function becomeFirstAdmin(env: Env, principal: UserPrincipal, token: string): Promise<User> {
  if (!(await isSetupToken(env, token))) {
    throw apiError("wrong_setup_token");
  }
  const db = database(env);
  const { id } = principal.user;
  const [[admin]] = await db.batch([
    db
      .update(users)
      .set({ role: "admin", updatedAt: new Date() })
      .where(and(eq(users.id, id), not(activeAdminExists())))
      .returning(userColumns),
    auditStatement(
      env,
      principal,
      { action: "user.role_changed", subject: id, detail: "admin" },
      { where: IF_CHANGED },
    ),
  ]);
  if (!admin) throw apiError("already_set_up");
  return admin;
}
