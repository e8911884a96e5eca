import { z } from "zod";
import { requireAccess } from "../access/access.ts";
import { recordLink } from "../accounts/token-links.ts";
import { bearerTokenOf } from "../accounts/tokens.ts";
import { createApi, defineRoute, validate } from "../api/define-route.ts";
import { LinkName } from "../contract/link.ts";
import { API_ROUTES } from "../contract/routes/index.ts";
import { linkUrl } from "../link/endpoint.ts";
import { TOKEN_HASH_HEADER } from "../link/relay.ts";
import { sha256 } from "../platform/bytes.ts";
import { apiError } from "../platform/errors.ts";
import { readServer } from "../registry/listings/listings.ts";
import { syncLinkedServer } from "./links.ts";

const LinkParams = z.object({ name: LinkName });

export const linkRoutes = createApi(API_ROUTES);

defineRoute(linkRoutes, "GET /links/{name}/socket", async ({ c, env, principal, params }) => {
  const url = linkUrl(principal.user.id, validate(LinkParams, params).name);
  requireAccess(principal, "link.open", {});
  if (c.req.header("upgrade")?.toLowerCase() !== "websocket") {
    throw apiError("websocket_required");
  }
  const token = bearerTokenOf(c.req.raw) ?? "";
  await recordLink(env, principal.user.id, url, token);
  const headers = { upgrade: "websocket", [TOKEN_HASH_HEADER]: await sha256(token) };
  return env.LINK.getByName(url).fetch(c.req.url, { headers });
});

defineRoute(linkRoutes, "PUT /links/{name}", async ({ env, principal, params, body }) => {
  const url = linkUrl(principal.user.id, validate(LinkParams, params).name);
  return readServer(env, await syncLinkedServer(env, principal, { ...body, url }), principal);
});
