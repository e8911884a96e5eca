import { createApi, defineRoute } from "../api/define-route.ts";
import type { TestReport } from "../contract/market/evals.ts";
import { API_ROUTES } from "../contract/routes/index.ts";
import { downloadResponse } from "../platform/download.ts";
import { apiError } from "../platform/errors.ts";
import { slicePage } from "../platform/pagination.ts";
import { packNumbers, unwrapRpcResult } from "../platform/storage/rpc.ts";
import { requireStorageRoom } from "../quotas/room.ts";
import { findOwnServerWithLatest, findServer } from "../registry/listings/listings.ts";
import { addCase, deleteCase, listCases, replaceCase } from "./cases.ts";
import { casesFileName, toCasesFile } from "./cases-file.ts";
import { planRun } from "./plan.ts";
import { findLatestReport, withTester } from "./runs.ts";

export const toolTestRoutes = createApi(API_ROUTES);

function requireReport(report: TestReport | null): TestReport {
  if (!report) throw apiError("run_not_found");
  return report;
}

defineRoute(toolTestRoutes, "GET /servers/{slug}/tests/cases", async ({ env, principal, params, query }) =>
  slicePage(await listCases(env, await findOwnServerWithLatest(env, params.slug, principal)), query),
);

defineRoute(toolTestRoutes, "POST /servers/{slug}/tests/cases", async ({ env, principal, params, body }) =>
  addCase(env, await findOwnServerWithLatest(env, params.slug, principal), body),
);

defineRoute(toolTestRoutes, "PUT /servers/{slug}/tests/cases/{id}", async ({ env, principal, params, body }) =>
  replaceCase(env, await findOwnServerWithLatest(env, params.slug, principal), params.id, body),
);

defineRoute(toolTestRoutes, "DELETE /servers/{slug}/tests/cases/{id}", async ({ env, principal, params }) =>
  deleteCase(env, await findOwnServerWithLatest(env, params.slug, principal), params.id),
);

defineRoute(toolTestRoutes, "GET /servers/{slug}/tests/export", async ({ env, principal, params: { slug } }) => {
  const cases = await listCases(env, await findOwnServerWithLatest(env, slug, principal));
  return downloadResponse(casesFileName(slug), "application/yaml", toCasesFile(slug, cases));
});

defineRoute(toolTestRoutes, "POST /servers/{slug}/tests/runs", async ({ env, principal, params, body }) => {
  const tested = await findOwnServerWithLatest(env, params.slug, principal);
  await requireStorageRoom(env, tested.server.ownerId);
  const plan = await planRun(env, tested, principal.user.id, body);
  return unwrapRpcResult(await withTester(env, plan.serverId, (tester) => tester.start(packNumbers(plan))));
});

defineRoute(toolTestRoutes, "GET /servers/{slug}/tests/runs", async ({ env, principal, params, query }) => {
  const { server } = await findServer(env, principal, "server.manage", params.slug);
  return slicePage(await withTester(env, server.id, (tester) => tester.list()), query);
});

defineRoute(toolTestRoutes, "GET /servers/{slug}/tests/runs/{id}", async ({ env, principal, params }) => {
  const { server } = await findServer(env, principal, "server.manage", params.slug);
  return requireReport(await withTester(env, server.id, (tester) => tester.report(params.id)));
});

defineRoute(toolTestRoutes, "POST /servers/{slug}/tests/runs/{id}/stop", async ({ env, principal, params }) => {
  const { server } = await findServer(env, principal, "server.manage", params.slug);
  return requireReport(await withTester(env, server.id, (tester) => tester.stop(params.id)));
});

defineRoute(toolTestRoutes, "GET /servers/{slug}/tests/report", async ({ env, principal, params }) => ({
  report: await findLatestReport(env, params.slug, principal),
}));
