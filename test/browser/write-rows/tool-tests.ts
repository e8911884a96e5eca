import { registerDraft } from "../../support/market.ts";
import { toolTestsOf } from "../../support/tool-tests.ts";
import { ECHO, type RowContext, type WriteRow } from "./row.ts";

async function serverWithCase({ user }: RowContext, prompt = "Say hello") {
  const { slug, path } = await registerDraft(user, ECHO);
  const tests = toolTestsOf(user, slug);
  await tests.add(prompt, { type: "none" });
  return { tests, path: `${path}/tests` };
}

export const TOOL_TEST_ROWS: WriteRow[] = [
  {
    name: "add a test case",
    routes: ["POST /servers/{slug}/tests/cases"],
    trait: "reloads",
    arrange: async (context) => ({
      path: (await serverWithCase(context)).path,
      open: ["Add a case"],
      typed: { Prompt: "Say goodbye" },
      press: "Save",
    }),
  },
  {
    name: "edit a test case",
    routes: ["PUT /servers/{slug}/tests/cases/{id}"],
    arrange: async (context) => ({
      path: (await serverWithCase(context)).path,
      open: ["Edit the case"],
      typed: { Prompt: "Say goodbye" },
      press: "Save",
    }),
  },
  {
    name: "delete a test case",
    routes: ["DELETE /servers/{slug}/tests/cases/{id}"],
    arrange: async (context) => ({
      path: (await serverWithCase(context)).path,
      open: ["Delete the case"],
      press: "Delete",
    }),
  },
  {
    name: "run the tests",
    routes: ["POST /servers/{slug}/tests/runs"],
    arrange: async (context) => ({
      path: (await serverWithCase(context)).path,
      open: [
        (page) => page.getByText("Say hello").waitFor(),
        (page) => page.getByRole("checkbox", { checked: true }).waitFor(),
      ],
      press: "Run the tests",
    }),
  },
  {
    name: "stop the tests",
    routes: ["POST /servers/{slug}/tests/runs/{id}/stop"],
    async arrange(context) {
      const { tests, path } = await serverWithCase(context, "wait");
      await tests.start();
      return { path, press: "Stop" };
    },
  },
];
