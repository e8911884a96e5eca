import type { API_ROUTES } from "../contract/routes/index.ts";
import { apiError, logFailure } from "../platform/errors.ts";
import { settingsOf } from "../platform/settings.ts";
import { type Api, defineRoute, servedRoutes } from "./define-route.ts";

/** Adds the health check and the OpenAPI document. */
export function addMetaRoutes(api: Api<typeof API_ROUTES>): void {
  defineRoute(api, "GET /health", async ({ env }) => {
    settingsOf(env);
    await Promise.all([env.DB.prepare("select 1").run(), env.KV.get("health")]).catch((error: unknown) => {
      logFailure("The health check failed", error);
      throw apiError("stores_unavailable");
    });
    return { ok: true as const };
  });

  defineRoute(api, "GET /openapi.json", async ({ env }) => {
    const { describeApi } = await import("./openapi.ts");
    return Response.json(describeApi(servedRoutes(api), `${settingsOf(env).PUBLIC_URL}/api/v1`));
  });
}
