import { expect, test } from "vitest";
import { splitInvisible, toDiffLines } from "./lines.ts";

const SIGNS = { same: " ", added: "+", removed: "-" };

function renderDiff(format, ...parts) {
  const lines = toDiffLines({ field: "field", format, parts: parts.map(([kind, text]) => ({ kind, text })) });
  const markChange = ({ kind, text }) => (kind === "same" ? text : `[${text}]`);
  return lines.map((line) =>
    line.folded ? line.folded.length : SIGNS[line.kind] + line.parts.map(markChange).join(""),
  );
}

test("prose reads whole on both sides, with the changed words pointed out", () => {
  expect(renderDiff("text", ["same", "Adds "], ["removed", "two"], ["added", "three"])).toEqual([
    "-Adds [two]",
    "+Adds [three]",
  ]);
});

test("new prose has no old side, and nothing pointed out", () => {
  expect(renderDiff("text", ["added", "All new"])).toEqual(["+All new"]);
});

test("JSON keeps three lines around a change, and never folds a change", () => {
  const run = ["same", "0\n1\n2\n3\n4\n5\n6\n7\n8\n9\n"];
  expect(renderDiff("json", run, ["added", "a\n"], run, ["removed", "b\n"], ["same", "}\n"])).toEqual([
    ...[7, " 7", " 8", " 9", "+a", " 0", " 1", " 2"],
    ...[4, " 7", " 8", " 9", "-b", " }"],
  ]);
  expect(renderDiff("json", ["added", run[1]])).toHaveLength(10);
});

test("invisible characters are split out, and ordinary white space is not", () => {
  expect(splitInvisible("a\u200bb\u{e0041}\u202e날씨\t\r\n")).toEqual([
    ...["a", "\u200b", "b", "\u{e0041}"],
    ...["", "\u202e", "날씨\t\r\n"],
  ]);
});
