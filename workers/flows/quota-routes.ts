import { findTeam } from "../accounts/teams/teams.ts";
import { createApi, defineRoute } from "../api/define-route.ts";
import { API_ROUTES } from "../contract/routes/index.ts";
import { settingsOf } from "../platform/settings.ts";
import { measureDatabase } from "../platform/storage/sizes.ts";
import { listLargestOwners } from "../quotas/use.ts";
import { readQuotaUse } from "./quotas.ts";

const LISTED_OWNERS = 20;

export const quotaRoutes = createApi(API_ROUTES);

defineRoute(quotaRoutes, "GET /me/quota", ({ env, principal }) => readQuotaUse(env, principal.user.id));

defineRoute(quotaRoutes, "GET /teams/{team}/quota", async ({ env, principal, params }) =>
  readQuotaUse(env, (await findTeam(env, principal, "team.read", params.team)).id),
);

defineRoute(quotaRoutes, "GET /storage", async ({ env }) => {
  const [sizes, owners] = await Promise.all([measureDatabase(env), listLargestOwners(env, LISTED_OWNERS)]);
  return { ...sizes, owners, dialogueDays: settingsOf(env).DIALOGUE_DAYS ?? null };
});
