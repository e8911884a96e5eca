import { z } from "zod";
import { Slug } from "../common.ts";

/** Names a toolbox in a request's body. */
export const ToolboxHandle = z.string().min(1).max(100).meta({ description: "The `id` of one of your toolboxes" });

/** How the gateway offers a toolbox's tools: all in one list, or behind a tool that searches them. */
export const ToolboxMode = z.enum(["list", "search"]);
export type ToolboxMode = z.infer<typeof ToolboxMode>;

/** Who asks the user before a write through the gateway: their MCP client, or Madang. */
export const GatewayApproval = z.enum(["client", "madang"]);
export type GatewayApproval = z.infer<typeof GatewayApproval>;

export const Toolbox = z
  .object({
    /** The toolbox's handle, which is `{toolbox}` in a path. */
    id: z.string(),
    name: z.string(),
    /** The slug of the team that owns it. */
    team: z.string().nullable(),
    /** This is false in a team's toolbox for a member who is not an owner. */
    mayChange: z.boolean(),
    mode: ToolboxMode,
    gatewayApproval: GatewayApproval,
    /** Where the gateway serves the toolbox. */
    url: z.string(),
  })
  .meta({ id: "Toolbox" });
export type Toolbox = z.infer<typeof Toolbox>;

export const ToolboxChanges = z.object({
  name: z.string().trim().min(1).max(100).optional(),
  mode: ToolboxMode.optional(),
  gatewayApproval: GatewayApproval.optional(),
});
export type ToolboxChanges = z.infer<typeof ToolboxChanges>;

export const NewToolbox = z.object({ slug: Slug, team: Slug.nullable().optional(), ...ToolboxChanges.shape });
export type NewToolbox = z.infer<typeof NewToolbox>;
