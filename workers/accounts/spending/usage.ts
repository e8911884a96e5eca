import { inArray } from "drizzle-orm";
import { LIMITS } from "../../contract/limits.ts";
import type { DeploymentUsage, UsageReport } from "../../contract/models.ts";
import { settingsOf } from "../../platform/settings.ts";
import { database, retryQuery } from "../../platform/storage/database.ts";
import { userColumns } from "../principals.ts";
import { users } from "../tables.ts";
import { getUser } from "../users.ts";
import { ledgerOf } from "./ledger.ts";
import { tokenCapsOf } from "./metering.ts";

export async function getUserUsage(env: Env, userId: string, dayCount: number): Promise<UsageReport> {
  const [{ days, ...today }, member] = await Promise.all([
    ledgerOf(env).report(userId, dayCount),
    getUser(env, userId),
  ]);
  return { today: { ...today, cap: tokenCapsOf(env, member.dailyTokens)?.user ?? null }, days };
}

export async function getDeploymentUsage(env: Env, dayCount: number): Promise<DeploymentUsage> {
  const ledger = ledgerOf(env);
  const [{ days, ...today }, spenders] = await Promise.all([
    ledger.report(null, dayCount),
    ledger.spenders(dayCount, LIMITS.pageItems),
  ]);
  const ids = spenders.map(({ id }) => id);
  const known = await retryQuery(() => database(env).select(userColumns).from(users).where(inArray(users.id, ids)));
  return {
    today: { ...today, cap: tokenCapsOf(env, null)?.deployment ?? null },
    days,
    defaultUserCap: settingsOf(env).USER_DAILY_TOKENS,
    users: spenders.map((spent) => {
      const user = known.find(({ id }) => id === spent.id);
      return { ...spent, name: user?.name ?? null, email: user?.email ?? null };
    }),
  };
}
