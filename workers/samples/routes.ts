import { Hono } from "hono";
import { readRequestBody } from "../platform/body.ts";
import { settingsOf } from "../platform/settings.ts";
import { fetchSample } from "./fetch.ts";

/** Serves the samples to outside clients. They hold no private data and change nothing, so any origin may call them. */
export const sampleRoutes = new Hono<{ Bindings: Env }>().all("/samples/*", async (c) => {
  if (!settingsOf(c.env).SAMPLES) return c.notFound();
  const { url, method, headers, body } = c.req.raw;
  return fetchSample(new Request(url, { method, headers, body: body && (await readRequestBody(c.req.raw)) }));
});
