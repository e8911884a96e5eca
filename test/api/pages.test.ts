import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "smol-toml";
import { expect, test } from "vitest";
import { ROOT } from "../support/command.ts";
import { useTestbed } from "../support/testbed.ts";

const testbed = useTestbed();
const get = (path, init = {}) => fetch(testbed.product.url + path, init);

test.each(["/", "/chat/1", "/servers/a.b/tools?tool=x.js", "/no/such/page", "/mcpx", "/apiary"])(
  "%s is the app's page, with its security headers, and is checked again before each use",
  async (path) => {
    const response = await get(path);
    expect([response.status, await response.text()]).toEqual([200, expect.stringContaining('<div id="root">')]);
    expect(Object.fromEntries(response.headers)).toMatchObject({
      "cache-control": "public, max-age=0, must-revalidate",
      "content-security-policy": expect.stringContaining("frame-ancestors 'none'"),
      "cross-origin-opener-policy": "same-origin",
    });
    expect((await get(path, { headers: { "if-none-match": response.headers.get("etag") } })).status).toBe(304);
  },
);

test("a file of the app is cached for a year", async () => {
  const [script] = (await (await get("/")).text()).match(/\/assets\/[^"]+\.js/);
  const response = await get(script);
  expect([response.status, response.headers.get("cache-control")]).toEqual([200, expect.stringContaining("immutable")]);
  expect((await get("/favicon.svg")).headers.get("content-type")).toContain("image/svg+xml");
});

test.each(["/assets/x.js", "/assets/old/x.css", "/assets/"])(
  "a missing %s is a 404 that nobody keeps",
  async (path) => {
    const response = await get(path);
    expect([response.status, response.headers.get("cache-control")]).toEqual([404, "no-store"]);
  },
);

test("an unknown path under any of the Worker's own is a JSON 404", async () => {
  const patterns = parse(readFileSync(join(ROOT, "wrangler.toml"), "utf8")).assets.run_worker_first;
  const paths = patterns
    .filter((pattern) => pattern.endsWith("*"))
    .map((pattern) => pattern.replace("*", "no/such/path"));
  expect(paths).toContain("/api/no/such/path");
  for (const path of paths) expect((await (await get(path)).json()).error.code, path).toBe("not_found");
});

test.each([
  ["/connect?request=1", null],
  ["/sign-in?next=%2Fconnect%3Frequest%3D1", null],
  ["/sign-up?next=%2Fconnect%3Frequest%3D1", null],
  ["/sign-in?next=%2Fsettings", "same-origin"],
  ["/settings?next=%2Fconnect", "same-origin"],
])("only the way to a client's consent keeps a popup's opener: %s", async (path, policy) => {
  const { headers } = await get(path);
  expect(headers.get("cross-origin-opener-policy")).toBe(policy);
  expect(headers.get("content-security-policy")).toContain("frame-ancestors 'none'");
});
