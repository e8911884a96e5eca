import { expect, test } from "vitest";
import { CORPUS, readCorpus } from "../../../test/support/corpus.ts";
import { RuleName } from "../../contract/market/findings.ts";
import { checkSnapshot } from "./index.ts";

test.skipIf(!CORPUS)("few real servers get an error or a prompt injection finding", () => {
  const results = readCorpus().map(({ title, description, tools }) =>
    checkSnapshot({ name: title, description, tools }),
  );
  const serversWith = (matches) => results.filter((findings) => findings.some(matches)).length;
  const spread = Object.fromEntries(RuleName.options.map((name) => [name, serversWith(({ rule }) => rule === name)]));
  const blocked = serversWith(({ severity }) => severity === "error");
  const warned = serversWith(({ severity }) => severity !== "info");
  console.log({ servers: results.length, "with an error": blocked, "with an error or a warning": warned, ...spread });

  expect(blocked / results.length).toBeLessThan(0.1);
  expect((spread["model-instructions"] + spread["hidden-characters"]) / results.length).toBeLessThan(0.01);
});
