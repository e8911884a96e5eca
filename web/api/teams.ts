import { useQuery } from "@tanstack/react-query";
import type { Team, TeamToken } from "../../workers/contract/teams.ts";
import { invalidateAfter, MARKET_COLLECTIONS } from "./cache.ts";
import { callApi } from "./client.ts";
import { getAllPages } from "./pagination.ts";
import { useInstance } from "./session.ts";

/** The collections that a change to a team or its members can alter. */
export const TEAM_COLLECTIONS = ["/teams", "/instance", "/toolboxes", ...MARKET_COLLECTIONS];

/** The user's teams, or all teams for an admin. It asks nothing for someone who has none. */
export function useTeams(): Team[] {
  const { hasTeams } = useInstance();
  return useQuery({ queryKey: ["/teams"], queryFn: () => getAllPages("GET /teams"), enabled: hasTeams }).data ?? [];
}

export async function revokeTeamToken({ team, id }: TeamToken): Promise<void> {
  await invalidateAfter(callApi("DELETE /teams/{team}/tokens/{id}", { params: { team, id } }), "/teams", "/users");
}
