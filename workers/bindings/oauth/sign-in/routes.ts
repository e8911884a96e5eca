import { Hono } from "hono";
import { access } from "../../../access/access.ts";
import { ANONYMOUS } from "../../../access/principal.ts";
import { identifyCaller } from "../../../accounts/identify.ts";
import { ownOriginOf } from "../../../accounts/origins.ts";
import { type ApiEnv, createApi, defineRoute } from "../../../api/define-route.ts";
import { Slug } from "../../../contract/common.ts";
import { API_ROUTES } from "../../../contract/routes/index.ts";
import { callbackPath } from "../../../contract/toolboxes/toolbox.ts";
import { ApiError, apiError } from "../../../platform/errors.ts";
import { requireConnection } from "../../connections.ts";
import { putItem } from "../../toolbox/changes.ts";
import { listToolbox } from "../../toolbox/items.ts";
import { requireMayChange, toolboxOfRoute } from "../../toolbox/toolboxes.ts";
import { clientMetadata, metadataDocumentUrl } from "../clients.ts";
import { startSignIn } from "./authorize.ts";
import { findSignIn, finishSignIn } from "./callback.ts";
import { sameOriginPath, withSignInError } from "./return-to.ts";

export const authorizeRoutes = createApi(API_ROUTES);

defineRoute(
  authorizeRoutes,
  ["GET /toolbox/{slug}/authorize", "GET /toolboxes/{toolbox}/servers/{slug}/authorize"],
  async ({ c, env, principal, params, query }) => {
    const { slug } = params;
    const returnTo = sameOriginPath(query.returnTo);
    try {
      const toolbox = await toolboxOfRoute({ env, principal, params });
      const [connection, [bound]] = await Promise.all([
        requireConnection(env, toolbox, slug),
        listToolbox(env, toolbox, slug),
      ]);
      const isNew = !bound || bound.unavailable !== null;
      if (isNew) requireMayChange(toolbox);
      // A link on another site must not be able to add a server to a toolbox.
      if (isNew && c.req.header("sec-fetch-site") === "cross-site") {
        throw apiError("add_to_toolbox_first", { slug });
      }
      const location = await startSignIn(env, connection, { origin: ownOriginOf(env, c.req.raw), returnTo });
      if (isNew) await putItem(env, principal, toolbox, slug, {});
      return c.redirect(location);
    } catch (error) {
      if (!(error instanceof ApiError) || !c.req.header("accept")?.includes("text/html")) throw error;
      const cause = error.explanation;
      const description = `${cause.message} ${cause.hint ?? ""}`.trim();
      return c.redirect(withSignInError(returnTo, { error: "start_failed", description, cause }));
    }
  },
);

/**
 * The routes whose URLs are given to providers: the callback and the client ID metadata document. They are mounted at
 * the root.
 */
export const oauthClientRoutes = new Hono<ApiEnv>();

oauthClientRoutes.get(callbackPath(":slug"), identifyCaller, async (c) => {
  c.header("cache-control", "no-store");
  const { pathname, search, searchParams } = new URL(c.req.url);
  const signIn = await findSignIn(c.env, searchParams.get("state") ?? "");
  if (signIn && access(c.get("principal") ?? ANONYMOUS, "personal.use", { ownerId: signIn.userId }).allowed) {
    const result = await finishSignIn(c.env, signIn, c.req.param("slug") ?? "", searchParams);
    return c.redirect(result.retryUrl ?? withSignInError(signIn.returnTo, result));
  }
  if (signIn && signIn.origin !== ownOriginOf(c.env, c.req.raw)) return c.redirect(signIn.origin + pathname + search);
  return c.redirect(withSignInError("/", { error: "invalid_state" }));
});

// This route answers for any slug, so that it does not reveal which drafts exist.
oauthClientRoutes.get("/oauth/client/:slug", (c) => {
  const slug = Slug.safeParse(c.req.param("slug")).data;
  if (!slug) return c.notFound();
  const document = { client_id: metadataDocumentUrl(c.env, slug), ...clientMetadata(c.env, slug) };
  return c.json({ ...document, token_endpoint_auth_method: "none" }, 200, { "cache-control": "public, max-age=3600" });
});
