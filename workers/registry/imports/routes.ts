import { createApi, defineRoute } from "../../api/define-route.ts";
import { ParsedImport } from "../../contract/imports.ts";
import { readRequestBody } from "../../platform/body.ts";

export const importRoutes = createApi();

defineRoute(
  importRoutes,
  {
    method: "post",
    path: "/imports/parse",
    summary: "Find the remote servers in a client's config file",
    access: "user",
    consumes: "*/*",
    response: ParsedImport,
  },
  async ({ c }) => {
    const { parseImport } = await import("./parse.ts");
    return parseImport(await readRequestBody(c.req.raw));
  },
);
