import type { Bearer } from "../access/principal.ts";
import type { ResolvedToolbox } from "../bindings/toolbox/toolboxes.ts";

/** Who sends an MCP request, and to which endpoint, as public-routes.ts has checked it. It is plain JSON. */
export interface GatewayCaller {
  userId: string;
  /** The API token or the OAuth client that the request came with. */
  via: Pick<Bearer, "type" | "id" | "name">;
  toolbox: ResolvedToolbox;
  /** The slug in `/mcp/{toolbox}/{server}`, which may not be in the toolbox. It is null at a merged endpoint. */
  server: string | null;
}
