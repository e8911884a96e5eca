import { Role, type TokenScope, type User } from "../contract/accounts.ts";
import type { TeamRole } from "../contract/teams.ts";

/** An API token, or a user's authorization of one of the gateway's OAuth clients, with the limits that it was given. */
export interface Bearer {
  type: "token" | "client";
  id: string;
  name: string;
  scope: TokenScope;
  /** The handle of the only toolbox that it opens, or null if it opens all of its holder's. */
  toolbox: string | null;
  /** When a token expires. A client's authorization has no fixed end, since each refresh renews it. */
  expiresAt: Date | null;
}

/** A signed-in user, with what proved who they are. */
export interface UserPrincipal {
  user: User;
  /** The user's role in each of their teams, by the team's id. */
  teams: Record<string, TeamRole>;
  via: { type: "cookie" } | Bearer;
  /** The end of the day on which the user was found to have caused too many audit entries. */
  auditFullUntil?: number | null;
}

export interface BearerPrincipal extends UserPrincipal {
  via: Bearer;
}

/** A team's token. It counts as a member of that team, and is no person. */
export interface TeamTokenPrincipal extends Pick<UserPrincipal, "auditFullUntil"> {
  user: null;
  teams: Record<string, "member">;
  via: Bearer;
}

export const ANONYMOUS = { user: null, teams: null, via: { type: "anonymous" } } as const;

/** Who makes a request. Authentication produces one, and every decision about access starts from it. */
export type Principal = UserPrincipal | TeamTokenPrincipal | typeof ANONYMOUS;

/** Lists a role and those above it. An admin is also a reviewer, and a reviewer is also a user. */
export function rolesFrom(lowest: Role): Role[] {
  return Role.options.slice(Role.options.indexOf(lowest));
}

/** The id under which a principal calls servers: their user's, or else their team token's. */
export function callerIdOf(principal: UserPrincipal | TeamTokenPrincipal): string {
  return principal.user ? principal.user.id : principal.via.id;
}
