import { expect, onTestFinished, test, vi } from "vitest";
import { listen } from "../../../test/support/loopback.ts";
import { guardedFetch } from "./fetch.ts";
import { followRedirects } from "./redirects.ts";

const localFetch = guardedFetch({ allowLocal: true });
const redirect = (location, status = 307) => new Response(null, { status, headers: { location } });
const echo = async (request) =>
  Response.json({ method: request.method, body: await request.text(), ...Object.fromEntries(request.headers) });
const stalled = () => new Response(new ReadableStream({ start: (stream) => stream.enqueue(new Uint8Array(1)) }));
const postWithSecrets = { method: "POST", body: "code=1", headers: { authorization: "Bearer a", "x-key": "b" } };

async function startServer(handler) {
  const { url, close } = await listen(handler);
  onTestFinished(close);
  return url;
}

test("a local address is not contacted unless that is allowed", async () => {
  const handler = vi.fn(echo);
  await expect(guardedFetch({ allowLocal: false })(await startServer(handler))).rejects.toMatchObject({
    code: "forbidden_address",
  });
  expect(handler).not.toHaveBeenCalled();
});

test("a redirect within the origin keeps the whole request, which has a User-Agent", async () => {
  const url = await startServer((request) => (request.url.endsWith("/b") ? echo(request) : redirect("/b")));
  const seen = await (await localFetch(new Request(url, postWithSecrets))).json();
  expect(seen).toMatchObject({ method: "POST", body: "code=1", ...postWithSecrets.headers, "user-agent": "Madang/1" });
});

test("only a bare GET follows a redirect to another origin", async () => {
  const handler = vi.fn(echo);
  const other = await startServer(handler);
  const url = await startServer(() => redirect(other));
  await expect(localFetch(url, postWithSecrets)).rejects.toMatchObject({ code: "protocol_error" });
  expect(handler).not.toHaveBeenCalled();
  const seen = await (await localFetch(url, { headers: postWithSecrets.headers })).json();
  expect([seen.method, seen.authorization, seen["x-key"]]).toEqual(["GET", undefined, undefined]);
});

test("the target of a redirect is checked like any address", async () => {
  await expect(localFetch(await startServer(() => redirect("data:,hello")))).rejects.toMatchObject({
    code: "invalid_url",
  });
});

test("a redirect from https to another host's http is refused", async () => {
  const send = vi.fn(async () => redirect("http://other.example/"));
  const request = { url: "https://one.example/", method: "GET", headers: new Headers(), body: null };
  await expect(followRedirects(request, send)).rejects.toMatchObject({ code: "forbidden_address" });
  expect(send).toHaveBeenCalledOnce();
});

test("a body may reach the cap but not pass it", async () => {
  const url = await startServer(() => new Response("x".repeat(2048)));
  const read = async (maxBytes) => (await guardedFetch({ allowLocal: true, maxBytes })(url)).text();
  expect(await read(2048)).toHaveLength(2048);
  await expect(read(2047)).rejects.toMatchObject({ code: "response_too_large" });
});

test.each([
  ["headers", () => new Promise(() => {})],
  ["body", stalled],
])("the deadline covers the %s", async (_name, handler) => {
  const reading = guardedFetch({ allowLocal: true, timeoutMs: 200 })(await startServer(handler)).then((reply) =>
    reply.text(),
  );
  await expect(reading).rejects.toMatchObject({ code: "timeout" });
});

test("the caller's own abort keeps its reason", async () => {
  const stop = new AbortController();
  const response = await localFetch(await startServer(stalled), { signal: stop.signal });
  stop.abort(new Error("Stopped"));
  await expect(response.text()).rejects.toThrow("Stopped");
});

test("a connection that breaks, and one that is refused, are unreachable", async () => {
  const { url, close } = await listen(stalled);
  const response = await localFetch(url);
  await close();
  await expect(response.text()).rejects.toMatchObject({
    code: "unreachable",
    message: expect.stringContaining("broke"),
  });
  await expect(localFetch(url)).rejects.toMatchObject({
    code: "unreachable",
    message: expect.stringContaining("connect to"),
  });
});

test("an abort leaves no timer behind, though nobody is reading the body", async () => {
  const url = await startServer(stalled);
  const [started, cleared] = [vi.spyOn(globalThis, "setTimeout"), vi.spyOn(globalThis, "clearTimeout")];
  onTestFinished(() => void vi.restoreAllMocks());
  const stop = new AbortController();
  await guardedFetch({ allowLocal: true, timeoutMs: 123_456 })(url, { signal: stop.signal });
  stop.abort();
  const timer = started.mock.results[started.mock.calls.findIndex(([, ms]) => ms === 123_456)].value;
  expect(cleared.mock.calls.flat().includes(timer)).toBe(true);
});
