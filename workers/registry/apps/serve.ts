import { and, eq, sql } from "drizzle-orm";
import type { UserPrincipal } from "../../access/principal.ts";
import { isInTeam } from "../../access/sql.ts";
import { anyMemberOf } from "../../accounts/principals.ts";
import { teamIdOfSlug } from "../../accounts/teams/owners.ts";
import type { App, AppPageQuery } from "../../contract/protocol/apps.ts";
import { apiError } from "../../platform/errors.ts";
import { database, retryQuery } from "../../platform/storage/database.ts";
import { noSuchServer } from "../listings/listings.ts";
import { findReadableRevision } from "../revisions/revision-history.ts";
import { revisions, servers } from "../tables.ts";
import { isAllowedRevision } from "../visibility.ts";
import { readAppHtml } from "./pages.ts";
import { appPolicy } from "./policy.ts";

/** Answers with the page of an app: of the revision that the principal uses, or of another one that they may read. */
export async function serveAppPage(
  env: Env,
  principal: UserPrincipal,
  slug: string,
  { uri, revision, team }: AppPageQuery,
): Promise<Response> {
  const { serverId, apps } = await (revision
    ? findReadableRevision(env, slug, principal, revision)
    : findUsedRevision(env, slug, principal, team));
  const app = apps.find((candidate) => candidate.uri === uri);
  if (!app) throw apiError("app_not_found");
  const html = await readAppHtml(env, serverId, app.hash);
  if (html === null) throw apiError("app_page_expired");
  return new Response(html, {
    headers: {
      "content-type": "text/html; charset=utf-8",
      "content-security-policy": appPolicy(app.csp),
      "referrer-policy": "no-referrer",
      "x-dns-prefetch-control": "off",
    },
  });
}

/** A team's toolbox has the revision that any member gets, also for the server's owner, who otherwise uses the latest. */
async function findUsedRevision(
  env: Env,
  slug: string,
  principal: UserPrincipal,
  team: string | undefined,
): Promise<{ serverId: string; apps: App[] }> {
  const teamId = team ? teamIdOfSlug(sql`${team}`) : undefined;
  const found = await retryQuery(() =>
    database(env)
      .select({ serverId: servers.id, apps: revisions.apps })
      .from(servers)
      .innerJoin(revisions, isAllowedRevision(teamId ? anyMemberOf(teamId) : principal, "server.use"))
      .where(and(eq(servers.slug, slug), teamId && (isInTeam(principal, teamId) || sql`0`)))
      .get(),
  );
  if (!found) throw noSuchServer(slug);
  return found;
}
