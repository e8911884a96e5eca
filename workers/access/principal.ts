import { Role, type User } from "../contract/accounts.ts";

/** A signed-in user, with what proved who they are. */
export interface UserPrincipal {
  user: User;
  /** `id` names the API token, or the user's authorization of the gateway's OAuth client. */
  via: { type: "cookie" } | { type: "token"; id: string } | { type: "client"; id: string };
}

export const ANONYMOUS = { user: null, via: { type: "anonymous" } } as const;

/** Who makes a request. Authentication produces one, and every decision about access starts from it. */
export type Principal = UserPrincipal | typeof ANONYMOUS;

/** Lists a role and those above it. An admin is also a reviewer, and a reviewer is also a user. */
export function rolesFrom(lowest: Role): Role[] {
  return Role.options.slice(Role.options.indexOf(lowest));
}
