import { z } from "zod";
import { JsonObject } from "../contract/common.ts";
import { ApiError, logFailure } from "../platform/errors.ts";
import { settingsOf } from "../platform/settings.ts";
import { type Api, declaredRoutes, defineRoute } from "./define-route.ts";

/** Adds the health check and the OpenAPI document. */
export function addMetaRoutes(api: Api): void {
  defineRoute(
    api,
    {
      method: "get",
      path: "/health",
      summary: "Check that the stores answer",
      access: "public",
      response: z.object({ ok: z.literal(true) }),
    },
    async ({ env }) => {
      settingsOf(env);
      await Promise.all([env.DB.prepare("select 1").run(), env.KV.get("health")]).catch((error: unknown) => {
        logFailure("The health check failed", error);
        throw new ApiError("unavailable", "D1 or KV does not answer.");
      });
      return { ok: true as const };
    },
  );

  defineRoute(
    api,
    { method: "get", path: "/openapi.json", summary: "Describe this API", access: "public", response: JsonObject },
    async ({ env }) => {
      const { describeApi } = await import("./openapi.ts");
      return Response.json(describeApi(declaredRoutes(api), `${settingsOf(env).PUBLIC_URL}/api/v1`));
    },
  );
}
