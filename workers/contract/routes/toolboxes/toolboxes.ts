import { PageQuery, pageOf } from "../../common.ts";
import { ItemChanges } from "../../toolboxes/toolbox.ts";
import { NewToolbox, Toolbox, ToolboxChanges } from "../../toolboxes/toolboxes.ts";
import type { RouteTable } from "../declaration.ts";
import { TOOLBOX_ROUTES } from "./toolbox.ts";

/** The routes for a user's toolboxes. Each route under `/toolbox` is here too, for any toolbox. */
export const NAMED_TOOLBOX_ROUTES = {
  "POST /toolboxes": { summary: "Make a toolbox", access: "user", body: NewToolbox, status: 201, response: Toolbox },
  "GET /toolboxes": {
    summary: "List your toolboxes and those of your teams",
    access: "user",
    query: PageQuery,
    response: pageOf(Toolbox),
  },
  "GET /toolboxes/{toolbox}": { summary: "Read a toolbox's settings", access: "user", response: Toolbox },
  "PATCH /toolboxes/{toolbox}": {
    summary: "Change a toolbox's name, or how the gateway serves it",
    access: "user",
    body: ToolboxChanges,
    response: Toolbox,
  },
  "DELETE /toolboxes/{toolbox}": { summary: "Delete a toolbox, and revoke its tokens and clients", access: "user" },
  "GET /toolboxes/{toolbox}/servers": TOOLBOX_ROUTES["GET /toolbox"],
  "POST /toolboxes/{toolbox}/refresh": TOOLBOX_ROUTES["POST /toolbox/refresh"],
  "PUT /toolboxes/{toolbox}/servers/{slug}": { ...TOOLBOX_ROUTES["PUT /toolbox/{slug}"], body: ItemChanges },
  "DELETE /toolboxes/{toolbox}/servers/{slug}": TOOLBOX_ROUTES["DELETE /toolbox/{slug}"],
  "DELETE /toolboxes/{toolbox}/servers/{slug}/credentials": TOOLBOX_ROUTES["DELETE /toolbox/{slug}/credentials"],
  "GET /toolboxes/{toolbox}/servers/{slug}/resources": TOOLBOX_ROUTES["GET /toolbox/{slug}/resources"],
  "POST /toolboxes/{toolbox}/servers/{slug}/resources/read": TOOLBOX_ROUTES["POST /toolbox/{slug}/resources/read"],
  "GET /toolboxes/{toolbox}/servers/{slug}/prompts": TOOLBOX_ROUTES["GET /toolbox/{slug}/prompts"],
  "POST /toolboxes/{toolbox}/servers/{slug}/prompts/get": TOOLBOX_ROUTES["POST /toolbox/{slug}/prompts/get"],
  "POST /toolboxes/{toolbox}/servers/{slug}/completions": TOOLBOX_ROUTES["POST /toolbox/{slug}/completions"],
  "GET /toolboxes/{toolbox}/servers/{slug}/authorize": TOOLBOX_ROUTES["GET /toolbox/{slug}/authorize"],
} satisfies RouteTable;
