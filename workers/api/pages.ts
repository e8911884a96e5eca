import type { MiddlewareHandler } from "hono";

/** The paths that the Worker answers itself. `run_worker_first` in wrangler.toml lists the same ones. */
const WORKER_PATH = /^\/(?:mcp$|(?:api|oauth|mcp|v0\.1|samples|\.well-known)\/)/;

/**
 * This middleware answers a request for the web app that matches none of its files. Cloudflare's own fallback for
 * single-page apps would answer a missing script with the app's page too, under the script's year of caching.
 */
export const servePages: MiddlewareHandler<{ Bindings: Env }> = async (c, next) => {
  const url = new URL(c.req.url);
  if (WORKER_PATH.test(c.req.path)) return next();
  if (c.req.path.startsWith("/assets/")) return c.text("There is no such file.", 404, { "cache-control": "no-store" });
  const { method, headers } = c.req.raw;
  const stored = await c.env.ASSETS.fetch(url.origin, { method, headers });
  const page = new Response(stored.body, stored);
  if (leadsToConsent(url)) page.headers.delete("cross-origin-opener-policy");
  if (url.pathname.startsWith("/shares/")) page.headers.set("x-robots-tag", "noindex, nofollow");
  return page;
};

/**
 * Whether a page is the gateway's consent page, or a sign-in on the way there. A web client opens these in a popup, and
 * one page with an opener policy would cut the popup off from the client for good.
 */
function leadsToConsent({ pathname, searchParams }: URL): boolean {
  const isSignIn = pathname === "/sign-in" || pathname === "/sign-up";
  return /^\/connect(\?|$)/.test(isSignIn ? (searchParams.get("next") ?? "") : pathname);
}
