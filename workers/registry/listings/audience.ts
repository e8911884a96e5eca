import { and, eq, isNull } from "drizzle-orm";
import { access } from "../../access/access.ts";
import { ANONYMOUS, type UserPrincipal } from "../../access/principal.ts";
import type { GroundName } from "../../access/rules.ts";
import { findActiveUser } from "../../accounts/principals.ts";
import { findTeamIds, teamSlugOf } from "../../accounts/teams/owners.ts";
import { getUser } from "../../accounts/users.ts";
import { type Explanation, explain } from "../../contract/reasons/explain.ts";
import type { AccessExplanation } from "../../contract/teams.ts";
import { database, retryQuery, type Statement } from "../../platform/storage/database.ts";
import { servers, serverTeams } from "../tables.ts";
import { commitTransition } from "../transitions.ts";
import { limitedTeamSlugs, serverFacts } from "../visibility.ts";
import { forgetAudienceStatement } from "./limited-categories.ts";
import { findServer, noSuchServer } from "./listings.ts";

/** Limits a server to teams, or with null opens it. A draft can be limited too, so that it is never open once approved. */
export function limitServer(env: Env, slug: string, actor: UserPrincipal, teams: string[] | null): Promise<void> {
  return commitTransition(env, async () => {
    const { server } = await findServer(env, actor, "server.assign", slug);
    return { type: "limit", server, actor, teamIds: teams && (await findTeamIds(env, teams)) };
  });
}

/** Takes a team out of the servers' limits, if an earlier statement of the batch has deleted it. They stay limited. */
export function forgetDeletedTeamStatements(env: Env, teamId: string): Statement[] {
  const isDeleted = isNull(teamSlugOf(teamId));
  return [
    database(env)
      .delete(serverTeams)
      .where(and(eq(serverTeams.teamId, teamId), isDeleted)),
    forgetAudienceStatement(env, teamId, isDeleted),
  ];
}

/** Tells an admin whether a user may use a server, by the rule that every request of theirs meets, and why. */
export async function explainAccess(env: Env, slug: string, userId: string): Promise<AccessExplanation> {
  const [, found] = await Promise.all([getUser(env, userId), findActiveUser(env, userId)]);
  const principal = found ? ({ ...found, via: { type: "cookie" } } as const) : ANONYMOUS;
  const row = await retryQuery(() =>
    database(env)
      .select({
        facts: serverFacts(principal),
        team: teamSlugOf(servers.ownerId),
        teams: limitedTeamSlugs(),
        ownTeams: limitedTeamSlugs(principal),
      })
      .from(servers)
      .where(eq(servers.slug, slug))
      .get(),
  );
  if (!row) throw noSuchServer(slug);
  const { facts, team, teams, ownTeams } = row;
  const refused = (explanation: Explanation) => ({ allowed: false, revision: null, ...explanation });
  if (!found) return refused(explain("no_access_deactivated"));

  const decision = access(principal, "server.use", facts);
  if (!decision.allowed) {
    if (facts.published) return refused(explain("no_access_outside_teams", { teams: teams.join(", ") }));
    return refused(explain(facts.suspended ? "no_access_suspended" : "no_access_draft"));
  }
  const asMember = explain("access_as_team_member", { team: team ?? "" });
  const byGround: Record<GroundName<"server.use">, Explanation> = {
    owner: team ? explain("access_as_team_owner", { team }) : explain("access_as_owner"),
    trial: explain("access_as_reviewer"),
    firstReview: explain("access_as_reviewer"),
    published: explain("access_as_anyone"),
    member: asMember,
    teamDraft: asMember,
    limitedTo: explain("access_through_teams", { teams: ownTeams.join(", ") }),
  };
  return { allowed: true, revision: decision.revision, ...byGround[decision.reason] };
}
