import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { CORPUS, readCorpus } from "../../../test/support/corpus.ts";
import { searchTools } from "./tool-search.ts";

const requests = readFileSync("test/fixtures/tool-requests.tsv", "utf8")
  .split("\n")
  .map((line) => line.split("\t"));

const toolbox = () =>
  readCorpus()
    .slice(0, 50)
    .flatMap(({ name, tools }) => tools.map((tool) => ({ server: name, tool })));

// The floors are just under the measured figures, to catch a change that makes the search worse.
test.skipIf(!CORPUS).each([
  ["tuning", 0.78],
  ["held-out", 0.48],
])("recall at 5 on the %s half", (half, floor) => {
  const offered = toolbox();
  const cases = requests.filter((request) => request[0] === half);
  const found = cases.filter(([, server, name, request]) =>
    searchTools(offered, request, 5).some((entry) => entry.server === server && entry.tool.name === name),
  );
  console.log(`${half}: ${found.length} of ${cases.length} among ${offered.length} tools`);
  expect(found.length / cases.length).toBeGreaterThan(floor);
});

test.skipIf(!CORPUS)("every tool is found by its server and its name", () => {
  const offered = toolbox();
  const lost = offered.filter(
    (entry) => !searchTools(offered, `${entry.server} ${entry.tool.name}`, 5).includes(entry),
  );
  expect(lost.map(({ tool }) => tool.name)).toEqual([]);
});
