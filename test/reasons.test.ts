import { globSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { toFieldError, toFormFieldError } from "../workers/api/field-errors.ts";
import { NewInvitation, SignUp } from "../workers/contract/accounts.ts";
import { NewTurn } from "../workers/contract/chat/dialogues.ts";
import { NewTestCase } from "../workers/contract/market/evals.ts";
import { NewServer, ServerQuery } from "../workers/contract/market/servers.ts";
import { explain, REASONS, word } from "../workers/contract/reasons/explain.ts";
import { findValidationErrors } from "../workers/models/schemas/validate.ts";
import { createMask, maskExplanation } from "../workers/platform/secrets/mask.ts";
import { ROOT } from "./support/command.ts";

const CATALOGUE = "workers/contract/reasons/";

const sources = globSync("{workers,cli}/**/*.ts", { cwd: ROOT })
  .filter((path) => !path.includes(".test."))
  .map((path) => ({ path, text: readFileSync(join(ROOT, path), "utf8") }));

describe("the catalogue", () => {
  const entries = Object.entries(REASONS);
  const reasonsWhere = (isFaulty) => entries.filter(([, text]) => isFaulty(text)).map(([reason]) => reason);
  const placeholders = (sentences) => sentences.join().match(/\{\{\w+\}\}/g) ?? [];
  const ownWords = (sentence: string) => sentence.replace(/\{\{\w+\}\}/g, "");

  test("names each reason once, in snake case", () => {
    const declared = sources
      .filter(({ path }) => path.startsWith(CATALOGUE))
      .flatMap(({ text }) => text.match(/^ {2}[a-z][a-z\d_]*(?=: \{)/gm) ?? []);
    expect(declared.map((name) => name.trim()).sort()).toEqual(Object.keys(REASONS).sort());
  });

  test("has a Korean sentence for each English one", () => {
    // A sentence of nothing but other explanations needs no words of its own.
    const isKorean = (ko: string, en: string) => /[가-힣]/.test(ko) || (ko && !/\w{4}/.test(ownWords(en)));
    const lacksOne = ({ en, ko }) => en.length !== ko.length || !en.every((text, at) => text && isKorean(ko[at], text));
    expect(reasonsWhere(lacksOne)).toEqual([]);
  });

  test("uses in Korean only the values that the English has", () => {
    const hasOther = ({ en, ko }) => placeholders(ko).some((name) => !placeholders(en).includes(name));
    expect(reasonsWhere(hasOther)).toEqual([]);
  });

  test("has no reason that is never given", () => {
    const code = sources.flatMap(({ path, text }) => (path.startsWith(CATALOGUE) ? [] : text)).join("\n");
    expect(Object.keys(REASONS).filter((reason) => !code.includes(`"${reason}"`))).toEqual([]);
  });

  test("holds the sentences of the contract's schemas, which name a reason in place of a message", () => {
    const message = /(?:\b(?:error|message): |,\s+|z\.\w+\()["`][A-Z][a-z]* [^"`]*["`]/g;
    const written = sources
      .filter(({ path }) => path.startsWith("workers/contract/") && !path.startsWith(CATALOGUE))
      .flatMap(({ path, text }) => (text.match(message) ?? []).map((found) => `${path}: ${found}`));
    expect(written).toEqual([]);
  });
});

describe("an explanation", () => {
  test("keeps a server's words as they are, even those that look like a placeholder", () => {
    const { reason, values, message } = explain("rpc_error", { code: -32000, quote: "{{code}} [[$&]]" });
    expect(message).toBe('The server answered with error -32000: "{{code}} [[$&]]".');
    expect(word("ko", reason, values).message).toContain('"{{code}} [[$&]]"');
  });

  test("leaves out the part whose value is empty", () => {
    expect(explain("rpc_error", { code: 1, quote: "" }).message).toBe("The server answered with error 1.");
  });

  test("words the cause behind it in the same language, and takes its hint", () => {
    const cause = explain("host_not_found", { host: "a.example" });
    const { reason, values, hint } = explain("model_unreachable", { model: "m", cause });
    expect(hint).toBe("Check its spelling.");
    expect(word("ko", reason, JSON.parse(JSON.stringify(values)))).toEqual({
      message: "m 모델에 요청하지 못했습니다. a.example 호스트를 찾을 수 없습니다.",
      hint: "철자를 확인해 주세요.",
    });
  });

  test("is masked in its values too", () => {
    const cause = explain("host_not_found", { host: "marker-secret.example" });
    const masked = maskExplanation(explain("model_unreachable", { model: "m", cause }), createMask(["marker-secret"]));
    expect(JSON.stringify(masked)).not.toContain("marker-secret");
    expect(word("ko", masked.reason, masked.values).message).toContain("[masked].example");
  });
});

describe("a refused field", () => {
  const url = "https://example.com/mcp";

  test.each([
    [NewServer, {}, "url", "field_required"],
    [NewServer, { url: 5 }, "url", "wrong_type", { type: "string" }],
    [NewServer, { url, name: " " }, "name", "field_required"],
    [NewServer, { url, name: "a".repeat(101) }, "name", "too_long", { maximum: 100 }],
    [NewServer, { url, tags: Array(21).fill("a") }, "tags", "too_many_items", { maximum: 20 }],
    [NewServer, { url, iconUrl: "icon" }, "iconUrl", "not_a_url"],
    [NewServer, { url, slug: "A" }, "slug", "bad_slug"],
    [NewServer, { url, auth: { type: "x" } }, "auth.type", "not_one_of", { options: "none, header, query, oauth" }],
    [NewServer, { url, credentials: { "a b": "key" } }, "credentials.a b", "bad_key_name"],
    [ServerQuery, { sort: "x" }, "sort", "not_one_of", { options: "popular, newest" }],
    [ServerQuery, { limit: "x" }, "limit", "not_a_number"],
    [ServerQuery, { limit: "1.5" }, "limit", "not_an_integer"],
    [ServerQuery, { limit: "101" }, "limit", "too_big", { maximum: 100 }],
    [NewInvitation, { days: 0 }, "days", "not_above", { minimum: 0 }],
    [SignUp, { name: "a", email: "a", password: "12345678" }, "email", "not_an_email"],
    [SignUp, { name: "a", email: "a@example.com", password: "1" }, "password", "too_short", { minimum: 8 }],
    [NewTurn, { images: [{ mimeType: "image/png", data: "%" }] }, "images.0.data", "bad_format", { format: "base64" }],
    [
      NewTestCase,
      { prompt: "a", expected: { type: "any", tool: "b" } },
      "expected",
      "unknown_fields",
      { names: "tool" },
    ],
    [
      NewTestCase,
      { prompt: "a", expected: { type: "tool", tool: "b", arguments: { c: "d".repeat(4000) } } },
      "expected.arguments",
      "json_too_long",
      { maximum: 4000 },
    ],
  ])("of a request gets a reason (%#)", (schema, input, field, reason, values?) => {
    const [issue] = schema.safeParse(input, { reportInput: true }).error.issues;
    expect(toFieldError(issue)).toEqual({ field, reason, values, ...word("en", reason, values) });
  });

  test.each([
    [{}, "content.name", "field_required"],
    [{ name: "abcd" }, "content.name", "too_long", { maximum: 3 }],
    [{ name: "a", 나이: 1.5 }, "content.나이", "not_an_integer"],
    [{ name: "a", size: "L" }, "content.size", "not_one_of", { options: "S, M" }],
  ])("of a server's form gets a reason: %j", (content, field, reason, values?) => {
    const properties = {
      name: { type: "string", maxLength: 3 },
      나이: { type: "integer" },
      size: { enum: ["S", "M"] },
    };
    const schema = { type: "object", required: ["name"], properties };
    const found = toFormFieldError(schema, findValidationErrors(schema, content).at(-1));
    expect(found).toEqual({ field, reason, values, ...word("en", reason, values) });
  });
});
