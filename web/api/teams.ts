import { useQuery } from "@tanstack/react-query";
import type { Team } from "../../workers/contract/teams.ts";
import { MARKET_COLLECTIONS } from "./invalidation.ts";
import { getAllPages } from "./pagination.ts";
import { useInstance } from "./session.ts";

/** The collections that a change to a team or its members can alter. */
export const TEAM_COLLECTIONS = ["/teams", "/instance", ...MARKET_COLLECTIONS];

/** The user's teams, or all teams for an admin. It asks nothing for someone who has none. */
export function useTeams(): Team[] {
  const { hasTeams } = useInstance();
  return useQuery({ queryKey: ["/teams"], queryFn: () => getAllPages("GET /teams"), enabled: hasTeams }).data ?? [];
}
