import { expect, test } from "vitest";
import { readRecorded } from "../../test/releases/recordings.ts";
import { NewTurn } from "../contract/chat/dialogues.ts";
import { parseJson } from "../contract/json.ts";
import { NewServer } from "../contract/market/servers.ts";
import { SIGN_IN_ROUTES } from "../contract/routes/accounts/sign-in.ts";
import { API_ROUTES } from "../contract/routes/index.ts";
import { LENIENT_ROUTES } from "../contract/routes/lenient.ts";
import { BindingChanges } from "../contract/toolboxes/toolbox.ts";
import { findUnknownFields } from "./unknown-fields.ts";

test.each([
  [NewServer, '{"url": "a", "nmae": "b", "constructor": 1, "__proto__": {}}', ["nmae", "constructor", "__proto__"]],
  [NewServer, '{"auth": {"type": "none", "headers": []}}', ["auth.headers"]],
  [NewServer, '{"auth": {"type": "header", "headers": [{"name": "a", "label": "b"}]}}', ["auth.headers.0.label"]],
  [NewServer, '{"credentials": {"any-name": "a"}, "tags": {"wrong": "type"}, "auth": 1.10}', []],
  [NewServer, '["not", "an", "object"]', []],
  [NewTurn, '{"call": {"server": "a", "tool": "b", "arguments": {"any": {"deep": 1}}, "args": {}}}', ["call.args"]],
  [BindingChanges, '{"tools": {"any": "off"}}', []],
])("a body's unknown fields are found at any depth, but not where its schema is open (%#)", (schema, body, fields) => {
  expect(findUnknownFields(schema, parseJson(body))).toEqual(fields);
});

test("only the first ten are named, each by its first hundred characters", () => {
  const body = Object.fromEntries(Array.from({ length: 1000 }, (_, at) => [`${at}${"x".repeat(500)}`, 1]));
  expect(findUnknownFields(NewServer, body).map((name) => name.length)).toEqual(Array(10).fill(100));
});

test("the lenient routes are those of the first release that take a JSON body", () => {
  const { paths } = readRecorded(1, "openapi.json");
  const released = Object.keys(API_ROUTES).filter((key) => {
    const [method, path] = key.split(" ");
    return API_ROUTES[key].body && paths[path]?.[method.toLowerCase()];
  });
  expect([...LENIENT_ROUTES].filter((key) => !(key in SIGN_IN_ROUTES)).sort()).toEqual(released.sort());
});
