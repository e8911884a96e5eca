import { PageQuery, pageOf } from "../contract/common.ts";
import { LatestReport, NewCase, NewRun, TestCase, TestReport, TestRun } from "../contract/evals.ts";
import { createApi, serve } from "../platform/api.ts";
import { ApiError } from "../platform/errors.ts";
import { unwrap } from "../platform/objects.ts";
import { slicePage } from "../platform/pages.ts";
import { findDraft, findOwnServer } from "../registry/listings.ts";
import { addCase, deleteCase, listCases, replaceCase } from "./cases.ts";
import { planRun } from "./plan.ts";
import { latestReport, withTester } from "./runs.ts";

export const testRoutes = createApi();

function found(report: TestReport | null): TestReport {
  if (!report) throw new ApiError("not_found", "This server has no such test run.", { hint: "Old runs are dropped." });
  return report;
}

serve(
  testRoutes,
  {
    method: "get",
    path: "/servers/{slug}/tests/cases",
    summary: "List your server's test cases",
    access: "user",
    query: PageQuery,
    response: pageOf(TestCase),
  },
  async ({ env, user, params, query }) =>
    slicePage(await listCases(env, await findDraft(env, params.slug, user)), query),
);

serve(
  testRoutes,
  {
    method: "post",
    path: "/servers/{slug}/tests/cases",
    summary: "Save a test case",
    access: "user",
    body: NewCase,
    status: 201,
    response: TestCase,
  },
  async ({ env, user, params, body }) => addCase(env, await findDraft(env, params.slug, user), body),
);

serve(
  testRoutes,
  {
    method: "put",
    path: "/servers/{slug}/tests/cases/{id}",
    summary: "Replace a saved test case",
    access: "user",
    body: NewCase,
    response: TestCase,
  },
  async ({ env, user, params, body }) => replaceCase(env, await findDraft(env, params.slug, user), params.id, body),
);

serve(
  testRoutes,
  { method: "delete", path: "/servers/{slug}/tests/cases/{id}", summary: "Delete a saved test case", access: "user" },
  async ({ env, user, params }) => deleteCase(env, await findDraft(env, params.slug, user), params.id),
);

serve(
  testRoutes,
  {
    method: "post",
    path: "/servers/{slug}/tests/runs",
    summary: "Start a test run on the latest revision",
    access: "user",
    rate: "turns",
    body: NewRun,
    status: 201,
    response: TestReport,
  },
  async ({ env, user, params, body }) => {
    const plan = await planRun(env, await findDraft(env, params.slug, user), user.id, body);
    return unwrap(await withTester(env, plan.serverId, (tester) => tester.start(plan)));
  },
);

serve(
  testRoutes,
  {
    method: "get",
    path: "/servers/{slug}/tests/runs",
    summary: "List your server's test runs, newest first",
    access: "user",
    query: PageQuery,
    response: pageOf(TestRun),
  },
  async ({ env, user, params, query }) => {
    const server = await findOwnServer(env, params.slug, user);
    return slicePage(await withTester(env, server.id, (tester) => tester.list()), query);
  },
);

serve(
  testRoutes,
  {
    method: "get",
    path: "/servers/{slug}/tests/runs/{id}",
    summary: "Read a test run's report so far",
    access: "user",
    response: TestReport,
  },
  async ({ env, user, params }) => {
    const server = await findOwnServer(env, params.slug, user);
    return found(await withTester(env, server.id, (tester) => tester.report(params.id)));
  },
);

serve(
  testRoutes,
  {
    method: "post",
    path: "/servers/{slug}/tests/runs/{id}/stop",
    summary: "Stop a test run, and keep what it has measured",
    access: "user",
    response: TestReport,
  },
  async ({ env, user, params }) => {
    const server = await findOwnServer(env, params.slug, user);
    return found(await withTester(env, server.id, (tester) => tester.stop(params.id)));
  },
);

serve(
  testRoutes,
  {
    method: "get",
    path: "/servers/{slug}/tests/report",
    summary: "Read the latest test report, as the owner or a reviewer",
    access: "user",
    response: LatestReport,
  },
  async ({ env, user, params }) => ({ report: await latestReport(env, params.slug, user) }),
);
