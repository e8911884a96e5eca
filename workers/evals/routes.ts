import { createApi, defineRoute } from "../api/define-route.ts";
import { PageQuery, pageOf } from "../contract/common.ts";
import { LatestReport, NewTestCase, NewTestRun, TestCase, TestReport, TestRun } from "../contract/evals.ts";
import { ApiError } from "../platform/errors.ts";
import { slicePage } from "../platform/pagination.ts";
import { unwrapRpcResult } from "../platform/rpc.ts";
import { findOwnServer, findOwnServerWithLatest } from "../registry/listings.ts";
import { addCase, deleteCase, listCases, replaceCase } from "./cases.ts";
import { planRun } from "./plan.ts";
import { findLatestReport, withTester } from "./runs.ts";

export const toolTestRoutes = createApi();

function requireReport(report: TestReport | null): TestReport {
  if (!report) throw new ApiError("not_found", "This server has no such test run.", { hint: "Old runs are dropped." });
  return report;
}

defineRoute(
  toolTestRoutes,
  {
    method: "get",
    path: "/servers/{slug}/tests/cases",
    summary: "List your server's test cases",
    access: "user",
    query: PageQuery,
    response: pageOf(TestCase),
  },
  async ({ env, principal, params, query }) =>
    slicePage(await listCases(env, await findOwnServerWithLatest(env, params.slug, principal.user)), query),
);

defineRoute(
  toolTestRoutes,
  {
    method: "post",
    path: "/servers/{slug}/tests/cases",
    summary: "Save a test case",
    access: "user",
    body: NewTestCase,
    status: 201,
    response: TestCase,
  },
  async ({ env, principal, params, body }) =>
    addCase(env, await findOwnServerWithLatest(env, params.slug, principal.user), body),
);

defineRoute(
  toolTestRoutes,
  {
    method: "put",
    path: "/servers/{slug}/tests/cases/{id}",
    summary: "Replace a saved test case",
    access: "user",
    body: NewTestCase,
    response: TestCase,
  },
  async ({ env, principal, params, body }) =>
    replaceCase(env, await findOwnServerWithLatest(env, params.slug, principal.user), params.id, body),
);

defineRoute(
  toolTestRoutes,
  { method: "delete", path: "/servers/{slug}/tests/cases/{id}", summary: "Delete a saved test case", access: "user" },
  async ({ env, principal, params }) =>
    deleteCase(env, await findOwnServerWithLatest(env, params.slug, principal.user), params.id),
);

defineRoute(
  toolTestRoutes,
  {
    method: "post",
    path: "/servers/{slug}/tests/runs",
    summary: "Start a test run on the latest revision",
    access: "user",
    rate: "turns",
    body: NewTestRun,
    status: 201,
    response: TestReport,
  },
  async ({ env, principal, params, body }) => {
    const plan = await planRun(
      env,
      await findOwnServerWithLatest(env, params.slug, principal.user),
      principal.user.id,
      body,
    );
    return unwrapRpcResult(await withTester(env, plan.serverId, (tester) => tester.start(plan)));
  },
);

defineRoute(
  toolTestRoutes,
  {
    method: "get",
    path: "/servers/{slug}/tests/runs",
    summary: "List your server's test runs, newest first",
    access: "user",
    query: PageQuery,
    response: pageOf(TestRun),
  },
  async ({ env, principal, params, query }) => {
    const server = await findOwnServer(env, params.slug, principal.user);
    return slicePage(await withTester(env, server.id, (tester) => tester.list()), query);
  },
);

defineRoute(
  toolTestRoutes,
  {
    method: "get",
    path: "/servers/{slug}/tests/runs/{id}",
    summary: "Read a test run's report so far",
    access: "user",
    response: TestReport,
  },
  async ({ env, principal, params }) => {
    const server = await findOwnServer(env, params.slug, principal.user);
    return requireReport(await withTester(env, server.id, (tester) => tester.report(params.id)));
  },
);

defineRoute(
  toolTestRoutes,
  {
    method: "post",
    path: "/servers/{slug}/tests/runs/{id}/stop",
    summary: "Stop a test run, and keep what it has measured",
    access: "user",
    response: TestReport,
  },
  async ({ env, principal, params }) => {
    const server = await findOwnServer(env, params.slug, principal.user);
    return requireReport(await withTester(env, server.id, (tester) => tester.stop(params.id)));
  },
);

defineRoute(
  toolTestRoutes,
  {
    method: "get",
    path: "/servers/{slug}/tests/report",
    summary: "Read the latest test report, as the owner or a reviewer",
    access: "user",
    response: LatestReport,
  },
  async ({ env, principal, params }) => ({ report: await findLatestReport(env, params.slug, principal.user) }),
);
