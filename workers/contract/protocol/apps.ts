import { z } from "zod";
import { JsonObject, Slug } from "../common.ts";

const Domains = z.array(z.string()).optional();

/** The network that an app asks for, as its server wrote it. Only the entries that `isValidSource` passes take effect. */
export const AppCsp = z
  .object({ connectDomains: Domains, resourceDomains: Domains, frameDomains: Domains, baseUriDomains: Domains })
  .meta({ id: "AppCsp" });
export type AppCsp = z.infer<typeof AppCsp>;

/** An MCP App that a revision holds. Its HTML is stored apart from the revision. */
export const App = z
  .object({
    uri: z.string(),
    /** The SHA-256 of the HTML in UTF-8, in hex. */
    hash: z.string(),
    csp: AppCsp,
    bytes: z.number().int(),
    mimeType: z.string(),
    /** The rest of the resource's `_meta`, such as `ui.prefersBorder`. */
    _meta: JsonObject.optional(),
  })
  .meta({ id: "App" });
export type App = z.infer<typeof App>;

export const AppPageQuery = z.object({
  uri: z.string().max(2000).meta({ description: "The app's ui:// URI" }),
  revision: z.coerce.number().int().min(1).optional().meta({ description: "By default, the one that you use" }),
  team: Slug.optional().meta({ description: "Gives the revision that this team's toolboxes use, in place of yours" }),
});
export type AppPageQuery = z.infer<typeof AppPageQuery>;
