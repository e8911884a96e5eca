import { and, inArray, isNotNull, or, type SQL, type SQLWrapper, sql } from "drizzle-orm";
import type { Role } from "../contract/accounts.ts";
import type { OrPlaceholder } from "../platform/storage/queries.ts";
import { type Principal, rolesFrom } from "./principal.ts";
import { type AccessRule, type Action, type Facts, type Ground, type NeededFact, RULES } from "./rules.ts";

// This file gives the rules as SQL, for lists and joins. workers/registry/visibility.workerd.test.ts holds it equal to
// `access`.

/**
 * A principal of whom only the user's id is known, as in a resumed turn. `role` is SQL, so that it is read in the same
 * round trip as what it gives access to.
 */
export interface StoredPrincipal {
  user: { id: OrPlaceholder<string>; role: SQL };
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
  return or(...possibleGrounds(principal, action, thing).map(({ holds }) => holds)) ?? NEVER;
}

/** The number of the revision that the principal gets for an action, or null if the action is refused. */
export function allowedRevision<A extends Action>(
  principal: Principal | StoredPrincipal,
  action: A,
  thing: SqlThing<A>,
): SQL<number | null> {
  const cases = possibleGrounds(principal, action, thing).map(
    ({ holds, gets }) => sql`when ${holds} then ${gets ?? null}`,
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
    const holds = and(ground.if && facts[ground.if], gets && isNotNull(gets), who === true ? undefined : who);
    return { holds: holds ?? ALWAYS, gets };
  });
}

function isWho({ user, via }: Principal | StoredPrincipal, who: Ground["who"], { ownerId }: SqlFacts): SQL | boolean {
  if (!user) return who === "anyone";
  const hasRole = (role: Role) =>
    typeof user.role === "string" ? rolesFrom(role).includes(user.role) : inArray(user.role, rolesFrom(role));
  switch (who) {
    case "anyone":
      return true;
    case "owner":
      return sql`${ownerId} = ${user.id}`;
    case "otherReviewer": {
      const isReviewer = hasRole("reviewer");
      return isReviewer && sql`${ownerId} is not ${user.id} and ${isReviewer === true ? ALWAYS : isReviewer}`;
    }
    case "apiToken":
      return via?.type === "token";
    default:
      return hasRole(who);
  }
}
