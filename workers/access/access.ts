import type { Role } from "../contract/accounts.ts";
import { explain } from "../contract/reasons/explain.ts";
import { apiError } from "../platform/errors.ts";
import { type Principal, rolesFrom } from "./principal.ts";
import {
  type AccessRule,
  type Action,
  type Facts,
  type Ground,
  type GroundName,
  type NeededFact,
  RULES,
} from "./rules.ts";

type Thing<A extends Action> = Pick<Facts, NeededFact<A>> & Partial<Facts>;

/** The `reason` of an allowed action names its ground, and that of a refused one is a sentence. */
type AccessDecision<Name> =
  { allowed: true; reason: Name; revision: number | null } | { allowed: false; reason: string };

/** Decides whether a principal may do something to a thing, and which revision of it they get. */
export function access<A extends Action>(
  principal: Principal,
  action: A,
  thing: Thing<A>,
): AccessDecision<GroundName<A>>;
export function access(principal: Principal, action: Action, facts: Partial<Facts>): AccessDecision<PropertyKey> {
  const { grounds, refusal, if: precondition }: AccessRule = RULES[action];
  for (const [reason, ground] of Object.entries(grounds)) {
    const revision = (ground.gets && facts[ground.gets]) ?? null;
    if ([precondition, ground.if, ground.and].some((fact) => fact && !facts[fact])) continue;
    if (ground.gets && revision === null) continue;
    if (isWho(principal, ground.who, facts)) return { allowed: true, reason, revision };
  }
  return { allowed: false, reason: explain(refusal).message };
}

/**
 * Throws 401 or 403 with the reason unless the action is allowed. That admits that the thing exists, so a lookup of
 * what may be someone else's calls `access` and answers 404.
 */
export function requireAccess<A extends Action>(principal: Principal, action: A, thing: Thing<A>): void {
  if (access(principal, action, thing).allowed) return;
  const { refusal }: AccessRule = RULES[action];
  throw apiError(principal.user ? refusal : "not_signed_in");
}

function isWho({ user, teams, via }: Principal, who: Ground["who"], { ownerId }: Partial<Facts>): boolean {
  const teamRole = ownerId ? teams?.[ownerId] : undefined;
  if (!user) return who === "anyone" || (who === "member" && teamRole !== undefined);
  const hasRole = (role: Role) => rolesFrom(role).includes(user.role);
  const isOwner = ownerId === user.id || teamRole === "owner";
  switch (who) {
    case "anyone":
      return true;
    case "self":
      return ownerId === user.id;
    case "owner":
      return isOwner;
    case "member":
      return teamRole !== undefined;
    case "otherReviewer":
      return hasRole("reviewer") && !isOwner;
    case "apiToken":
      return via.type === "token";
    default:
      return hasRole(who);
  }
}
