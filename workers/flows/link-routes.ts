import { z } from "zod";
import { bearerOf } from "../accounts/tokens.ts";
import { LinkName, NewLink } from "../contract/link.ts";
import { Server } from "../contract/servers.ts";
import { linkUrl } from "../link/hop.ts";
import { TOKEN_HASH_HEADER } from "../link/relay.ts";
import { createApi, serve, validate } from "../platform/api.ts";
import { sha256 } from "../platform/bytes.ts";
import { ApiError } from "../platform/errors.ts";
import { readServer } from "../registry/listings.ts";
import { listLink } from "./links.ts";

const LinkParams = z.object({ name: LinkName });

export const linkRoutes = createApi();

serve(
  linkRoutes,
  {
    method: "get",
    path: "/links/{name}/socket",
    summary: "Open the WebSocket of one of your links, with an API token",
    access: "user",
    rate: "inspections",
  },
  async ({ c, env, user, params }) => {
    const url = linkUrl(user.id, validate(LinkParams, params).name);
    const token = bearerOf(c.req.raw);
    // Any page can make a browser open a WebSocket with our cookie.
    if (token === null) throw new ApiError("forbidden", "A link needs an API token.");
    if (c.req.header("upgrade")?.toLowerCase() !== "websocket") {
      throw new ApiError("invalid_request", "This route takes only a WebSocket.", { hint: "Use madang link." });
    }
    const headers = { upgrade: "websocket", [TOKEN_HASH_HEADER]: await sha256(token) };
    return env.LINK.getByName(url).fetch(c.req.url, { headers });
  },
);

serve(
  linkRoutes,
  {
    method: "put",
    path: "/links/{name}",
    summary: "List the tools behind an open link, making its private draft the first time",
    access: "user",
    rate: "inspections",
    body: NewLink,
    response: Server,
  },
  async ({ env, user, params, body }) => {
    const url = linkUrl(user.id, validate(LinkParams, params).name);
    return readServer(env, await listLink(env, user, { ...body, url }), user);
  },
);
