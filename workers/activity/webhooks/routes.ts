import { createApi, defineRoute } from "../../api/define-route.ts";
import { API_ROUTES } from "../../contract/routes/index.ts";
import { logFailure } from "../../platform/errors.ts";
import { slicePage } from "../../platform/pagination.ts";
import { retryOnRestart, unwrapRpcResult } from "../../platform/storage/rpc.ts";
import { createWebhook, deleteWebhook, listWebhooks } from "./settings.ts";
import { startWebhook, webhookObject } from "./webhook-object.ts";

export const webhookRoutes = createApi(API_ROUTES);

defineRoute(webhookRoutes, "POST /webhooks", async ({ env, principal, body }) => {
  const webhook = await createWebhook(env, principal, body);
  await startWebhook(env, webhook.id);
  return webhook;
});

defineRoute(webhookRoutes, "GET /webhooks", async ({ env, query }) => slicePage(await listWebhooks(env), query));

defineRoute(webhookRoutes, "DELETE /webhooks/{id}", async ({ env, principal, params: { id } }) => {
  await deleteWebhook(env, principal, id);
  await retryOnRestart(() => webhookObject(env, id).stop()).catch((error: unknown) =>
    logFailure("A deleted webhook is left to stop at its next alarm", error),
  );
});

defineRoute(webhookRoutes, "GET /webhooks/{id}/deliveries", async ({ env, params: { id }, query }) =>
  unwrapRpcResult(await retryOnRestart(() => webhookObject(env, id).listDeliveries(id, query))),
);

defineRoute(webhookRoutes, "POST /webhooks/{id}/test", async ({ env, principal: { user, via }, params: { id } }) => {
  const entry = {
    id: crypto.randomUUID(),
    at: new Date().toISOString(),
    action: "webhook.test",
    actor: { id: user.id, email: user.email },
    via: via.type === "cookie" ? "web" : "api",
    outcome: "ok",
    target: id,
  } as const;
  return unwrapRpcResult(await retryOnRestart(() => webhookObject(env, id).test(id, entry)));
});
