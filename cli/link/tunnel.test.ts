import { expect, onTestFinished, test } from "vitest";
import { listen } from "../../test/support/loopback.ts";
import { openHttpServer } from "./http.ts";
import { openTunnel } from "./tunnel.ts";

/** Sends one request frame to a linked HTTP server, and gives the frames that come back. */
async function exchange(handler, frame = {}) {
  const server = await listen(handler);
  onTestFinished(server.close);
  const frames = [];
  const local = openHttpServer({ url: `${server.url}/mcp`, headers: { "x-key": "local" } }, () => {});
  const receive = openTunnel(local, (sent) => frames.push(sent), new AbortController().signal);
  receive(JSON.stringify({ type: "request", id: "1", method: "POST", headers: [], body: "{}", ...frame }));
  await expect.poll(() => frames.at(-1)?.type).toMatch(/end|failure/);
  return frames;
}

test("Madang chooses neither the address nor any header but MCP's, and gets no others back", async () => {
  const seen = {};
  const headers = Object.entries({ host: "other", "x-key": "theirs", cookie: "a=b", "mcp-session-id": "s" });
  const [head] = await exchange(
    (request) => {
      Object.assign(seen, { url: new URL(request.url), headers: Object.fromEntries(request.headers) });
      return Response.json({}, { headers: { "set-cookie": "session=local" } });
    },
    { url: "/admin", path: "/admin", headers },
  );
  expect(seen.url).toMatchObject({ hostname: "127.0.0.1", pathname: "/mcp" });
  expect(seen.headers).toMatchObject({ "x-key": "local", "mcp-session-id": "s" });
  expect(seen.headers.cookie).toBeUndefined();
  expect(head.headers).toEqual([["content-type", "application/json"]]);
});

test("a redirect is followed within the server's origin only", async () => {
  const slash = (request) =>
    request.url.endsWith("/") ? new Response("here") : Response.redirect(`${request.url}/`, 307);
  expect(await exchange(slash)).toContainEqual({ type: "chunk", id: "1", text: "here" });

  let visits = 0;
  const elsewhere = await listen(() => new Response(String(++visits)));
  onTestFinished(elsewhere.close);
  expect(await exchange(() => Response.redirect(elsewhere.url, 307))).toMatchObject([{ type: "failure" }]);
  expect(visits).toBe(0);
});

test.each([
  [303, { location: "/done" }],
  [302, {}],
])("a call that was answered with %i %j may have run, and is not sent again", async (status, headers) => {
  let calls = 0;
  const frames = await exchange(() => new Response(String(++calls), { status, headers }));
  expect([frames[0].type, calls]).toEqual(["failure", 1]);
});
