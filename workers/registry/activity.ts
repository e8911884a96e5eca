import { type SQLWrapper, sql } from "drizzle-orm";
import { teamSlugOf } from "../accounts/teams/owners.ts";
import { userNameOf } from "../accounts/users.ts";
import type { Fact } from "../audit/entries.ts";
import type { ServerRow } from "./revisions/revisions.ts";

/** The fields by which an audit entry names a server, and the team that owns it. */
export function aboutServer({ slug, ownerId }: Pick<ServerRow, "slug" | "ownerId">) {
  return { server: slug, team: ownerId && teamSlugOf(ownerId) };
}

/** The fact that a server has a new owner, who is its `team` or its `subject`. */
export function transferTo(ownerId: string): Fact<SQLWrapper> {
  const subject = sql`iif(${userNameOf(ownerId)} is null, null, ${ownerId})`;
  return { action: "server.transferred", team: teamSlugOf(ownerId), subject };
}
