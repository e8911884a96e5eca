import { and, eq, inArray, type SQL, sql } from "drizzle-orm";
import type { Principal } from "../../access/principal.ts";
import { database, type Statement } from "../../platform/storage/database.ts";
import { sqlList } from "../../platform/storage/queries.ts";
import { limitedCategories, servers, serverTeams } from "../tables.ts";

// `limitedCategories` stores what the rule `server.browse` gives for limited servers, so that counting them reads one row
// for each of a person's teams. limited-categories.workerd.test.ts holds it equal to that rule.

const { audienceId, byServer } = limitedCategories;

/** Selects the principal's rows. Together they have each limited server in the principal's market. */
export function selectLimitedCategories(env: Env, { user, teams }: Principal) {
  const ids = user ? [user.id, ...Object.keys(teams)] : [];
  return database(env)
    .select({ byServer })
    .from(limitedCategories)
    .where(inArray(audienceId, sqlList(ids)));
}

/** Surrounds a change to the status, category, owner or teams of the servers that `where` picks before and after it. */
export function withLimitedCategories(env: Env, where: SQL | undefined, change: Statement[]): Statement[] {
  const isCounted = and(where, sql`+(${servers.limited} and ${servers.status} = 'published')`);
  const { id, category, ownerId } = servers;
  const audiences = sql`select ${ownerId} as audience, ${id} as id, ${category} as category from ${servers} where ${isCounted}
    union all select ${serverTeams.teamId}, ${id}, ${category} from ${servers} cross join ${serverTeams}
    where ${and(isCounted, eq(serverTeams.serverId, id))}`;
  // A patch with null removes its key.
  const patch = (value: SQL) =>
    database(env)
      .insert(limitedCategories)
      .select(
        sql`select audience, json_group_object(id, ${value}) from (${audiences})
          where audience is not null and category is not null group by audience`,
      )
      .onConflictDoUpdate({ target: audienceId, set: { byServer: sql`json_patch(${byServer}, excluded.by_server)` } });
  return [patch(sql`null`), ...change, patch(sql`category`)];
}

/** Deletes the row of a user or a team that is being deleted, if `condition` holds. */
export function forgetAudienceStatement(env: Env, id: string, condition?: SQL): Statement {
  return database(env)
    .delete(limitedCategories)
    .where(and(eq(audienceId, id), condition));
}
