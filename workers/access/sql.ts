import { and, inArray, isNotNull, or, type SQL, type SQLWrapper, sql } from "drizzle-orm";
import type { Role } from "../contract/accounts.ts";
import { sqlList } from "../platform/storage/queries.ts";
import { type Principal, rolesFrom, type UserPrincipal } from "./principal.ts";
import { type AccessRule, type Action, type Facts, type Ground, type NeededFact, RULES } from "./rules.ts";

// This file gives the rules as SQL, for lists and joins. workers/registry/visibility.workerd.test.ts holds it equal to
// `access`.

/**
 * A principal of whom only the user's id is known, as in a resumed turn. Their roles are SQL, so that they are read in
 * the same round trip as what they give access to.
 */
export interface StoredPrincipal {
  user: { id: SQLWrapper | string; role: SQL | Role };
  /** Gives the user's role in a team, which is null if they are not in it. */
  teams(teamId: SQLWrapper): SQL;
  via?: undefined;
}

type SqlFacts = Partial<Record<keyof Facts, SQLWrapper>>;
type SqlThing<A extends Action> = Record<NeededFact<A>, SQLWrapper> & SqlFacts;

const [ALWAYS, NEVER] = [sql`1`, sql`0`];

/** The condition that the principal may do something to the thing that `thing` describes. */
export function isAllowed<A extends Action>(
  principal: Principal | StoredPrincipal,
  action: A,
  thing: SqlThing<A>,
): SQL {
  const onSomeGround = or(...possibleGrounds(principal, action, thing).map(({ holds }) => holds));
  return (onSomeGround && and(preconditionOf(action, thing), onSomeGround)) ?? NEVER;
}

/** The opposite of `isAllowed`. A plain `not` would fail for a user who has no role, where that condition is null. */
export function isRefused<A extends Action>(
  principal: Principal | StoredPrincipal,
  action: A,
  thing: SqlThing<A>,
): SQL {
  return sql`(${isAllowed(principal, action, thing)}) is not true`;
}

/** The number of the revision that the principal gets for an action, or null if the action is refused. */
export function allowedRevision<A extends Action>(
  principal: Principal | StoredPrincipal,
  action: A,
  thing: SqlThing<A>,
): SQL<number | null> {
  const cases = possibleGrounds(principal, action, thing).map(
    ({ holds, gets }) => sql`when ${and(preconditionOf(action, thing), holds)} then ${gets ?? null}`,
  );
  return cases.length > 0 ? sql`case ${sql.join(cases, sql` `)} end` : sql`null`;
}

/**
 * The condition that a row is a user's own. It is `personal.use` as SQL, and also picks the rows that are exported and
 * deleted with an account.
 */
export function isOwnedBy(ownerId: SQLWrapper, userId: SQLWrapper | string): SQL {
  return sql`${ownerId} = ${userId}`;
}

/** The condition that a row belongs to one of the owners whose ids a subquery gives. */
export function isOwnedByAny(ownerId: SQLWrapper, ownerIds: SQL): SQL {
  return inArray(ownerId, ownerIds);
}

/** The condition that the principal is in a team. It is false, and not SQL, for someone who is known to be in none. */
export function isInTeam({ teams }: Principal | StoredPrincipal, teamId: SQLWrapper): SQL | false {
  if (typeof teams === "function") return isNotNull(teams(teamId));
  const ids = Object.keys(teams ?? {});
  return ids.length > 0 && inArray(teamId, sqlList(ids));
}

function preconditionOf(action: Action, facts: SqlFacts): SQLWrapper | undefined {
  const rule: AccessRule = RULES[action];
  return rule.if && facts[rule.if];
}

/** Leaves out the grounds that cannot hold for this principal, so that the query stays as plain as it can be. */
function possibleGrounds(
  principal: Principal | StoredPrincipal,
  action: Action,
  facts: SqlFacts,
): { holds: SQL; gets: SQLWrapper | undefined }[] {
  const { grounds }: AccessRule = RULES[action];
  return Object.values(grounds).flatMap((ground) => {
    const who = isWho(principal, ground.who, facts);
    if (who === false) return [];
    const gets = ground.gets && facts[ground.gets];
    // SQLite stops at the first false term. The role comes last, so that a turn seldom has to read it.
    const conditions = [ground.if, ground.and].map((fact) => fact && facts[fact]);
    const holds = and(...conditions, gets && isNotNull(gets), who === true ? undefined : who);
    return { holds: holds ?? ALWAYS, gets };
  });
}

function isWho(principal: Principal | StoredPrincipal, who: Ground["who"], facts: SqlFacts): SQL | boolean {
  const { ownerId = sql`null` } = facts;
  if (!principal.user) return who === "member" ? isInTeam(principal, ownerId) : who === "anyone";
  const { user, via } = principal;
  const hasRole = (role: Role) =>
    typeof user.role === "string" ? rolesFrom(role).includes(user.role) : inArray(user.role, rolesFrom(role));
  switch (who) {
    case "anyone":
      return true;
    case "self":
      return isOwnedBy(ownerId, user.id);
    case "owner":
      return isOwner(principal, ownerId);
    case "member":
      return isInTeam(principal, ownerId);
    case "otherReviewer": {
      const isReviewer = hasRole("reviewer");
      return (
        isReviewer && sql`(${isOwner(principal, ownerId)}) is not true and ${isReviewer === true ? ALWAYS : isReviewer}`
      );
    }
    case "apiToken":
      return via?.type === "token";
    default:
      return hasRole(who);
  }
}

function isOwner({ user, teams }: UserPrincipal | StoredPrincipal, ownerId: SQLWrapper): SQL {
  const isSelf = isOwnedBy(ownerId, user.id);
  if (typeof teams === "function") return sql`(${isSelf} or ${teams(ownerId)} = 'owner')`;
  const owned = Object.keys(teams).filter((teamId) => teams[teamId] === "owner");
  return owned.length > 0 ? sql`(${isSelf} or ${inArray(ownerId, sqlList(owned))})` : isSelf;
}
