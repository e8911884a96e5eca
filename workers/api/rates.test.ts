import { expect, test } from "vitest";
import { signedIn } from "../../test/support/principals.ts";
import { SIGN_IN_ROUTES } from "../contract/routes/accounts/sign-in.ts";
import { methodOf, pathOf, rateOf } from "../contract/routes/declaration.ts";
import { API_ROUTES } from "../contract/routes/index.ts";
import { toErrorResponse } from "../platform/errors.ts";
import { stopsAtAuditLimit } from "./audit-limit.ts";
import { createApi, defineRoute } from "./define-route.ts";

/** The writes that no rate may refuse. None of them makes anything, but a restore, which needs MADANG_SECRET. */
const WITHOUT_RATE = [
  "POST /backup/steps",
  "POST /dialogues/{id}/stop",
  "POST /servers/{slug}/tests/runs/{id}/stop",
  "POST /sign-out",
];

const ROUTES = { ...API_ROUTES, ...SIGN_IN_ROUTES, "POST /tomorrow": { summary: "Names no rate", access: "user" } };
const SETTINGS = { MADANG_SECRET: "s".repeat(16), PUBLIC_URL: "https://madang.example", SETUP_TOKEN: "t" };

/** Sends an admin's request to each write of the contract while every limiter refuses, and lists those that get 429. */
async function listRefused(settings: object, writes: string[]) {
  const api = createApi(ROUTES).onError(toErrorResponse);
  const admin = signedIn("ann");
  api.use((c, next) => {
    c.set("principal", { ...admin, user: { ...admin.user, role: "admin" } });
    return next();
  });
  defineRoute(api, writes, async () => new Response());
  const refusing = { limit: async () => ({ success: false }) };
  const env = new Proxy(
    { ...SETTINGS, ...settings },
    { get: (own, name) => (/_RATE$/.test(name) ? refusing : own[name]) },
  );
  const refused = [];
  for (const key of writes) {
    const { status, headers } = await api.request(pathOf(key).replace(/[{}]/g, ""), { method: methodOf(key) }, env);
    if (status === 429 && headers.get("retry-after") === "60") refused.push(key);
  }
  return refused;
}

test("every route that writes has a rate, also one that names none, and only with RATE_LIMITS", async () => {
  const writes = Object.keys(ROUTES).filter((key) => /^(POST|PUT|PATCH) /.test(key));
  const refused = await listRefused({ RATE_LIMITS: "on" }, writes);
  expect(writes.filter((key) => !refused.includes(key)).sort()).toEqual(WITHOUT_RATE);
  expect(await listRefused({ RATE_LIMITS: "off" }, writes)).toEqual([]);
});

test("at the limit of audit entries, a route goes on only to sign in, read, delete, or end a turn", () => {
  const stops = (key) => stopsAtAuditLimit(key, rateOf(methodOf(key), ROUTES[key]));
  const keys = Object.keys(ROUTES);
  const writes = keys.filter((key) => /^(POST|PUT|PATCH) /.test(key) && ROUTES[key].rate !== "sign-ins");
  expect(writes.filter((key) => !stops(key) && !WITHOUT_RATE.includes(key))).toEqual(
    writes.filter((key) => /\/(answers|reads?|get|completions)$/.test(key)),
  );
  expect(keys.filter((key) => /^(GET|DELETE) /.test(key) && stops(key))).toEqual(
    keys.filter((key) => /^GET .*\{slug\}\/authorize$/.test(key)),
  );
});
