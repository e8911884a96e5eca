import { Hono } from "hono";
import { except } from "hono/combine";
import { identify } from "./accounts/identify.ts";
import { modelRoutes } from "./accounts/model-routes.ts";
import { accountRoutes } from "./accounts/routes.ts";
import { signInRoutes } from "./accounts/sign-in-routes.ts";
import { forgetOrphans } from "./bindings/erasure.ts";
import { authorizeRoutes, oauthClientRoutes } from "./bindings/oauth/routes.ts";
import { toolboxRoutes } from "./bindings/routes.ts";
import { testRoutes } from "./evals/routes.ts";
import { ownAccountRoutes } from "./flows/account-routes.ts";
import { linkRoutes } from "./flows/link-routes.ts";
import { serverRoutes } from "./flows/server-routes.ts";
import { mcpRoutes } from "./gateway/public-routes.ts";
import { gatewayRoutes } from "./gateway/routes.ts";
import { dialogueRoutes } from "./host/routes.ts";
import { turnRoutes } from "./host/turn-routes.ts";
import { type ApiEnv, createApi } from "./platform/api.ts";
import { ApiError, answerError } from "./platform/errors.ts";
import { serveSelf } from "./platform/routes.ts";
import { directoryRoutes } from "./registry/directory/routes.ts";
import { importRoutes } from "./registry/imports/routes.ts";
import { reviewRoutes } from "./registry/review/routes.ts";
import { registryRoutes } from "./registry/routes.ts";
import { withSamples } from "./registry/samples.ts";
import { sweep } from "./registry/sweep.ts";
import { sampleRoutes } from "./samples/routes.ts";

const api = createApi();

api.use(async (c, next) => {
  await next();
  c.header("x-content-type-options", "nosniff");
  if (!c.res.headers.has("cache-control")) c.header("cache-control", "no-store");
});
api.use(identify);
api.route("/", accountRoutes);
api.route("/", ownAccountRoutes);
api.route("/", dialogueRoutes);
api.route("/", turnRoutes);
api.route("/", modelRoutes);
api.route("/", gatewayRoutes);
api.route("/", importRoutes);
api.route("/", registryRoutes);
api.route("/", reviewRoutes);
api.route("/", serverRoutes);
api.route("/", testRoutes);
api.route("/", linkRoutes);
api.route("/", toolboxRoutes);
api.route("/", authorizeRoutes);
serveSelf(api);

const app = new Hono<ApiEnv>();
// A turn does not wait for this check, which would be a third round trip to D1 in a new isolate.
app.use(except("/api/v1/dialogues/:id/turns", withSamples));
app.route("/api/auth", signInRoutes);
app.route("/api/v1", api);
app.route("/", sampleRoutes);
app.route("/v0.1", directoryRoutes);
// Before `identify`: the OAuth routes of the gateway are called by clients, not users.
app.route("/", mcpRoutes);
app.use("/oauth/*", identify);
app.route("/", oauthClientRoutes);
app.onError(answerError);
app.notFound((c) => new ApiError("not_found", `There is no route ${c.req.method} ${c.req.path}.`).toResponse());

export { Ledger } from "./accounts/ledger.ts";
export { Grant } from "./bindings/grant.ts";
export { Tester } from "./evals/tester.ts";
export { Link } from "./flows/links.ts";
export { Gateway } from "./gateway/gateway.ts";
export { Dialogue } from "./host/object/dialogue-object.ts";

export default {
  fetch: app.fetch,
  async scheduled(_event, env) {
    await forgetOrphans(env);
    await sweep(env);
  },
} satisfies ExportedHandler<Env>;
