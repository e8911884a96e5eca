import { Hono } from "hono";
import { except } from "hono/combine";
import { markAtAuditLimit } from "./accounts/audit-limit.ts";
import { identifyCaller } from "./accounts/identify.ts";
import { modelRoutes } from "./accounts/model-keys/model-routes.ts";
import { expireNotifications } from "./accounts/notifications.ts";
import { accountRoutes } from "./accounts/routes.ts";
import { signInRoutes } from "./accounts/sign-in/sign-in-routes.ts";
import { teamRoutes } from "./accounts/teams/routes.ts";
import { activityRoutes } from "./activity/routes.ts";
import { webhookRoutes } from "./activity/webhooks/routes.ts";
import { startWebhooks } from "./activity/webhooks/webhook-object.ts";
import { type ApiEnv, createApi } from "./api/define-route.ts";
import { addMetaRoutes } from "./api/meta-routes.ts";
import { servePages } from "./api/pages.ts";
import { expireEntries } from "./audit/expiry.ts";
import { endAbandonedBackups } from "./backup/change-log.ts";
import { backupRoutes } from "./backup/routes.ts";
import { eraseOrphanedCredentials } from "./bindings/credentials/erasure.ts";
import { authorizeRoutes, oauthClientRoutes } from "./bindings/oauth/sign-in/routes.ts";
import { toolboxRoutes } from "./bindings/routes.ts";
import { API_ROUTES } from "./contract/routes/index.ts";
import { toolTestRoutes } from "./evals/routes.ts";
import { accountFlowRoutes } from "./flows/account-routes.ts";
import { linkRoutes } from "./flows/link-routes.ts";
import { quotaRoutes } from "./flows/quota-routes.ts";
import { measureObjects } from "./flows/quotas.ts";
import { serverRoutes } from "./flows/server-routes.ts";
import { toolboxAccessRoutes } from "./flows/toolbox-routes.ts";
import { eraseExpiredApprovals } from "./gateway/approvals/store.ts";
import { mcpRoutes } from "./gateway/public-routes.ts";
import { gatewayRoutes } from "./gateway/routes.ts";
import { appRequestRoutes } from "./host/api/app-routes.ts";
import { expireDialogues } from "./host/api/deletion.ts";
import { dialogueRoutes } from "./host/api/routes.ts";
import { shareRoutes } from "./host/api/share-routes.ts";
import { turnRoutes } from "./host/api/turn-routes.ts";
import { apiError, logFailure, toErrorResponse } from "./platform/errors.ts";
import { isRestoring } from "./platform/storage/restore-lock.ts";
import { catalogRoutes } from "./registry/catalog/routes.ts";
import { syncSources } from "./registry/catalog/sync.ts";
import { directoryRoutes } from "./registry/directory/routes.ts";
import { runHealthSweep } from "./registry/health/health-sweep.ts";
import { importRoutes } from "./registry/imports/routes.ts";
import { reviewRoutes } from "./registry/review/routes.ts";
import { registryRoutes } from "./registry/routes.ts";
import { ensureSamples } from "./registry/samples.ts";
import { sampleRoutes } from "./samples/routes.ts";

const api = createApi(API_ROUTES);

api.use(async (c, next) => {
  await next();
  c.header("x-content-type-options", "nosniff");
  if (!c.res.headers.has("cache-control")) c.header("cache-control", "no-store");
});
api.use(identifyCaller);
api.route("/", accountRoutes);
api.route("/", teamRoutes);
api.route("/", accountFlowRoutes);
api.route("/", quotaRoutes);
api.route("/", dialogueRoutes);
api.route("/", turnRoutes);
api.route("/", shareRoutes);
api.route("/", appRequestRoutes);
api.route("/", modelRoutes);
api.route("/", gatewayRoutes);
api.route("/", importRoutes);
api.route("/", catalogRoutes);
api.route("/", registryRoutes);
api.route("/", reviewRoutes);
api.route("/", serverRoutes);
api.route("/", toolTestRoutes);
api.route("/", linkRoutes);
api.route("/", toolboxRoutes);
api.route("/", toolboxAccessRoutes);
api.route("/", authorizeRoutes);
api.route("/", activityRoutes);
api.route("/", webhookRoutes);
api.route("/", backupRoutes);
addMetaRoutes(api);

const app = new Hono<ApiEnv>();
app.use(servePages);
// Cloudflare cancels a handler when its client leaves, which could end a change between two of its writes. With
// `waitUntil` the handler has 30 more seconds.
app.use((c, next) => {
  const handled = next();
  c.executionCtx.waitUntil(handled);
  return handled;
});
// Turns skip the check that the samples are up to date. In a new isolate it would add a third round trip to D1.
app.use(except(["/api/v1/turns", "/api/v1/dialogues/:id/turns"], ensureSamples));
app.route("/api/auth", signInRoutes);
app.route("/api/v1", api);
app.route("/", sampleRoutes);
app.route("/v0.1", directoryRoutes);
app.route("/", mcpRoutes);
app.route("/", oauthClientRoutes);
app.onError(toErrorResponse);
app.notFound((c) => apiError("route_not_found", { method: c.req.method, path: c.req.path }).toResponse());

export { LedgerObject as Ledger } from "./accounts/spending/ledger.ts";
export { WebhookObject as Webhook } from "./activity/webhooks/webhook-object.ts";
export { CredentialObject as Grant } from "./bindings/credentials/credential-object.ts";
export { TesterObject as Tester } from "./evals/tester-object.ts";
export { LinkObject as Link } from "./flows/links.ts";
export { GatewayObject as Gateway } from "./gateway/gateway-object.ts";
export { DialogueObject as Dialogue } from "./host/object/dialogue-object.ts";

/** This trigger of wrangler.toml has an invocation of its own, since the health sweep may use most of one's D1 statements. */
const RETENTION_AND_CATALOG_CRON = "7,22,37,52 * * * *";

const RETENTION_AND_CATALOG_JOBS = [expireDialogues, measureObjects, syncSources];
const UPKEEP_JOBS = [
  markAtAuditLimit,
  endAbandonedBackups,
  eraseOrphanedCredentials,
  eraseExpiredApprovals,
  startWebhooks,
  expireEntries,
  expireNotifications,
  runHealthSweep,
];

export default {
  fetch: app.fetch,
  async scheduled({ cron }, env) {
    // The jobs would take the data that has yet to be restored for deleted.
    if (await isRestoring(env)) return;
    for (const job of cron === RETENTION_AND_CATALOG_CRON ? RETENTION_AND_CATALOG_JOBS : UPKEEP_JOBS) {
      await job(env).catch((error: unknown) => logFailure("A scheduled job failed", error));
    }
  },
} satisfies ExportedHandler<Env>;
