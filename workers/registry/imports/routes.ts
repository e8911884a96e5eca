import { createApi, defineRoute } from "../../api/define-route.ts";
import { API_ROUTES } from "../../contract/routes/index.ts";
import { readRequestBody } from "../../platform/body.ts";
import { settingsOf } from "../../platform/settings.ts";

export const importRoutes = createApi(API_ROUTES);

defineRoute(importRoutes, "POST /imports/parse", async ({ c, env }) => {
  const { parseImport } = await import("./parse.ts");
  return parseImport(await readRequestBody(c.req.raw), settingsOf(env).PUBLIC_URL);
});
