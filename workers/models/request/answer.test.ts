import * as fc from "fast-check";
import { expect, test } from "vitest";
import { openScriptedModel } from "../../../test/fixtures/providers.ts";
import { askModel } from "../../../test/support/model-requests.ts";
import { LIMITS } from "../../contract/limits.ts";
import { createAnswerBuilder } from "./answer.ts";

function buildAnswer(parts) {
  const deltas = [];
  const builder = createAnswerBuilder(new Map(), (event) => deltas.push(event.text));
  for (const part of parts) builder.add(part);
  return { ...builder.complete(), deltas };
}

test("wherever text is split, every delta is well-formed and nothing is lost", () => {
  const property = fc.property(
    fc.string({ unit: "binary", minLength: 1 }),
    fc.integer({ min: 1, max: 5 }),
    (text, size) => {
      const pieces = text.match(new RegExp(`[^]{1,${size}}`, "g"));
      const { content, deltas } = buildAnswer(pieces.map((delta) => ({ type: "text-delta", id: "", delta })));
      expect(deltas.every((delta) => delta.isWellFormed())).toBe(true);
      expect([deltas.join(""), content]).toEqual([text, [{ type: "text", text }]]);
    },
  );
  return fc.assert(property, { seed: 1 });
});

test("an unpaired surrogate is replaced", () => {
  const { content } = buildAnswer(["a\ud83d", "b\ude00"].map((delta) => ({ type: "text-delta", id: "", delta })));
  expect(content).toEqual([{ type: "text", text: "a\ufffdb\ufffd" }]);
});

test("reasoning blocks are separated by a blank line for the reader, and replayed without it", () => {
  const { content, replay } = buildAnswer(["one", "two"].map((id) => ({ type: "reasoning-delta", id, delta: id })));
  expect(content).toEqual([{ type: "reasoning", text: "one\n\ntwo" }]);
  expect(JSON.parse(replay).map(({ from, to }) => content[0].text.slice(from, to))).toEqual(["one", "two"]);
});

test("opaque data that would not fit in a row is dropped", () => {
  const signed = (length) => [
    { type: "reasoning-delta", id: "", delta: "Hm", providerMetadata: { any: { signature: "x".repeat(length) } } },
  ];
  expect(buildAnswer(signed(1_000_000)).replay).toContain("xxx");
  expect(buildAnswer(signed(2_000_000)).replay).toBeNull();
});

test.each(["말", " "])("an endless answer of %j ends at the limit, and its request is aborted", async (character) => {
  function* endless() {
    while (true) yield character.repeat(7001);
  }
  const { model, requests } = await openScriptedModel("compatible", () => ({ text: endless() }));
  const { end, text, content } = await askModel(model);
  expect([end, text.length]).toEqual(["length", LIMITS.answerCharacters]);
  expect(content).toEqual([{ type: "text", text }]);
  await requests[0].aborted;
});

test("arguments count towards the limit", async () => {
  const calls = [{ name: "math__add", arguments: { a: "x".repeat(LIMITS.answerCharacters) } }];
  const { model } = await openScriptedModel("compatible", () => ({ calls }));
  expect(await askModel(model)).toMatchObject({ end: "length", content: [] });
});
