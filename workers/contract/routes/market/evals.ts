import { PageQuery, pageOf } from "../../common.ts";
import { LatestReport, NewTestCase, NewTestRun, TestCase, TestReport, TestRun } from "../../market/evals.ts";
import type { RouteTable } from "../declaration.ts";

/** The routes for a server's tool tests. */
export const TOOL_TEST_ROUTES = {
  "GET /servers/{slug}/tests/cases": {
    summary: "List your server's test cases",
    access: "user",
    query: PageQuery,
    response: pageOf(TestCase),
  },
  "POST /servers/{slug}/tests/cases": {
    summary: "Save a test case",
    access: "user",
    body: NewTestCase,
    status: 201,
    response: TestCase,
  },
  "PUT /servers/{slug}/tests/cases/{id}": {
    summary: "Replace a saved test case",
    access: "user",
    body: NewTestCase,
    response: TestCase,
  },
  "DELETE /servers/{slug}/tests/cases/{id}": { summary: "Delete a saved test case", access: "user" },
  "GET /servers/{slug}/tests/export": {
    summary: "Download your server's test cases as a file for madang test",
    access: "user",
    produces: ["application/yaml"],
  },
  "POST /servers/{slug}/tests/runs": {
    summary: "Start a test run on the latest revision",
    access: "user",
    rate: "turns",
    body: NewTestRun,
    status: 201,
    response: TestReport,
  },
  "GET /servers/{slug}/tests/runs": {
    summary: "List your server's test runs, newest first",
    access: "user",
    query: PageQuery,
    response: pageOf(TestRun),
  },
  "GET /servers/{slug}/tests/runs/{id}": {
    summary: "Read a test run's report so far",
    access: "user",
    response: TestReport,
  },
  "POST /servers/{slug}/tests/runs/{id}/stop": {
    summary: "Stop a test run, and keep what it has measured",
    access: "user",
    rate: "none",
    response: TestReport,
  },
  "GET /servers/{slug}/tests/report": {
    summary: "Read the latest test report, as the owner or a reviewer",
    access: "user",
    response: LatestReport,
  },
} satisfies RouteTable;
