import { describe, expect, test } from "vitest";
import { readRecorded } from "../recordings.ts";
import { commandBreaks } from "./commands.ts";
import { messageBreaks, routeBreaks } from "./routes.ts";
import { schemaBreaks } from "./schemas.ts";
import { settingBreaks } from "./settings.ts";

/** The breaks that `compare` finds once `change` has been made to a copy of a file of the first release. */
function breaksAfter(file: string, compare, change) {
  const today = readRecorded(1, file);
  change(today);
  return compare(readRecorded(1, file), today);
}

const set = Object.assign;

function rename(object: object, from: string, to: string) {
  object[to] = object[from];
  delete object[from];
}

describe("routes", () => {
  const after = (change) => breaksAfter("openapi.json", routeBreaks, change);
  const route = (api, name: string) => api.paths[name.split(" ")[1]][name.split(" ")[0].toLowerCase()];
  const body = (api, name = "POST /servers") => route(api, name).requestBody.content["application/json"].schema;
  const field = (api, name: string) => body(api).properties[name];
  const query = (api, name: string) => route(api, "GET /servers").parameters.find((found) => found.name === name);
  const named = (api, name: string) => api.components.schemas[name];
  const shown = (api, name: string) => named(api, "Dialogue").properties[name];
  const rules = (api) => body(api, "PUT /toolbox/{slug}").properties.tools.additionalProperties;

  test.each([
    ["GET /tokens is gone", (api) => rename(api.paths, "/tokens", "/keys")],
    ["DELETE /me is gone", (api) => delete api.paths["/me"].delete],
    ["GET /me has the access admin, and had user", (api) => set(route(api, "GET /me"), { "x-access": "admin" })],
    ["GET /me no longer takes a token", (api) => route(api, "GET /me").security.pop()],
    ["GET /servers parameter q is gone", (api) => set(query(api, "q"), { name: "search" })],
    ["GET /servers parameter q is now required", (api) => set(query(api, "q"), { required: true })],
    ["parameter sort has lost the value newest", (api) => query(api, "sort").schema.enum.pop()],
    ["parameter limit has maximum 99, and had 100", (api) => set(query(api, "limit").schema, { maximum: 99 })],
    ["parameter limit has minimum 2, and had 1", (api) => set(query(api, "limit").schema, { minimum: 2 })],
    ["parameter limit has default 20, and had 50", (api) => set(query(api, "limit").schema, { default: 20 })],
    ["body tags is gone", (api) => rename(body(api).properties, "tags", "labels")],
    ["body slug is now required", (api) => body(api).required.push("slug")],
    ["body now refuses unknown fields", (api) => set(body(api), { additionalProperties: false })],
    ["body tags[] has maxLength 39, and had 40", (api) => set(field(api, "tags").items, { maxLength: 39 })],
    ["body tags has minItems 1, and had none", (api) => set(field(api, "tags"), { minItems: 1 })],
    ['body name has pattern "^a", and had none', (api) => set(field(api, "name"), { pattern: "^a" })],
    ["body category now takes only listed values", (api) => set(field(api, "category"), { enum: ["Tools"] })],
    ["body category can no longer be null", (api) => set(field(api, "category"), { type: "string" })],
    ["body name can no longer be string", (api) => set(field(api, "name"), { type: "number" })],
    ["body auth<oauth> is gone", (api) => field(api, "auth").oneOf.pop()],
    ["body tools.* has lost the value allow", (api) => rules(api).enum.shift()],
    ["body tools.* can no longer be null", (api) => rules(api).enum.pop()],
    [
      "POST /toolbox/refresh body url is now required",
      (api) => set(route(api, "POST /toolbox/refresh"), { requestBody: route(api, "POST /servers").requestBody }),
    ],
    ["POST /tokens response 201 is gone", (api) => rename(route(api, "POST /tokens").responses, "201", "200")],
    [
      "response 200 is no longer text/event-stream",
      (api) => delete route(api, "POST /dialogues/{id}/turns").responses[200].content["text/event-stream"],
    ],
    ["response 200 items[].title is gone", (api) => rename(named(api, "Dialogue").properties, "title", "name")],
    ["response 200 id is now optional", (api) => named(api, "Dialogue").required.shift()],
    ["response 200 model may now be null", (api) => set(shown(api, "model"), { type: ["string", "null"] })],
    ["response 200 id may now be integer", (api) => set(shown(api, "id"), { type: "integer" })],
    ["toolCount may now be number", (api) => set(named(api, "Server").properties.toolCount, { type: "number" })],
    ['createdAt has format "date", and had "date-time"', (api) => set(shown(api, "createdAt"), { format: "date" })],
    ["response 200 status has lost the value waiting", (api) => shown(api, "status").enum.pop()],
    ["response 200 status no longer lists its values", (api) => delete shown(api, "status").enum],
    ["items[].content[]<tool_result> is gone", (api) => named(api, "Content").oneOf.pop()],
    ["response 200 report.cases is gone", (api) => delete named(api, "TestReport").properties.cases],
    [
      "GET /me response default error.code has the new value gone",
      (api) => named(api, "Error").properties.error.properties.code.enum.push("gone"),
    ],
  ])("a break is found: %s", (expected, change) => {
    expect(after(change)).toContainEqual(expect.stringContaining(expected));
  });

  test.each([
    ["nothing", () => {}],
    ["a new route", (api) => set(api.paths, { "/teams": api.paths["/tokens"] })],
    ["wider access", (api) => set(route(api, "GET /users"), { "x-access": "public", security: [] })],
    ["an optional parameter", (api) => route(api, "GET /me").parameters.push({ name: "team", in: "query" })],
    ["an optional field", (api) => set(body(api).properties, { team: { type: "string" } })],
    ["a field that is no longer required", (api) => body(api).required.pop()],
    ["a wider bound", (api) => set(field(api, "name"), { maxLength: 101, minLength: undefined })],
    ["a wider type", (api) => set(query(api, "limit").schema, { type: ["number", "null"] })],
    ["another value in a request", (api) => query(api, "sort").schema.enum.push("name")],
    ["another value in a response", (api) => shown(api, "status").enum.push("archived")],
    ["another field in an error", (api) => set(named(api, "Error").properties.error.properties, { reason: {} })],
    ["a response that is never null", (api) => set(shown(api, "title"), { type: "string" })],
    ["another kind of content", (api) => named(api, "Content").oneOf.unshift({ type: "object", required: ["app"] })],
    [
      "a schema under another name",
      (api) => set(api, JSON.parse(JSON.stringify(api).replace(/(?<=schemas\/|")Binding"/g, 'ToolboxItem"'))),
    ],
  ])("%s is no break", (_name, change) => {
    expect(after(change)).toEqual([]);
  });

  test("a schema that contains itself is compared once", () => {
    const tree = (type: string) => {
      const schema = { type: "object", properties: { name: { type }, child: { $ref: "#" } } };
      return { schema: { $ref: "#" }, document: schema };
    };
    expect(schemaBreaks(tree("string"), tree("number"), "response")).toEqual(["name may now be number"]);
  });
});

describe("events", () => {
  const events = ({ "turn event": { schema } }) => (schema.$defs?.Event ?? schema).oneOf;
  const event = (messages, type: string) => events(messages).find(({ properties }) => properties.type.const === type);

  test.each([
    [["turn event <delta> is gone"], (all) => set(event(all, "delta").properties.type, { const: "text" })],
    [["turn event <delta>.text is gone"], (all) => delete event(all, "delta").properties.text],
    [["turn event <delta>.kind has lost the value reasoning"], (all) => event(all, "delta").properties.kind.enum.pop()],
    [[], (all) => events(all).push({ type: "object", properties: { type: { const: "log" } } })],
  ])("give the breaks %j", (expected, change) => {
    expect(breaksAfter("messages.json", messageBreaks, change)).toEqual(expected);
  });
});

describe("settings", () => {
  test.each([
    [["SAMPLES is gone"], (all) => rename(all, "SAMPLES", "EXAMPLES")],
    [['SIGNUP refuses "closed"'], (all) => set(all.SIGNUP, { accepts: ["open", "invite"] })],
    [['TRACE_DAYS has the default "3", and had "7"'], (all) => set(all.TRACE_DAYS, { default: "3" })],
    [["OIDC_ISSUER is now required"], (all) => set(all.OIDC_ISSUER, { required: true })],
    [["REGION is now required"], (all) => set(all, { REGION: all.SETUP_TOKEN })],
    [[], (all) => set(all, { AUDIT_DAYS: all.TRACE_DAYS }).SIGNUP.accepts.push("domain")],
  ])("give the breaks %j", (expected, change) => {
    expect(breaksAfter("settings.json", settingBreaks, change)).toEqual(expected);
  });
});

describe("commands", () => {
  test.each([
    [["madang check is gone"], (all) => rename(all, "check", "inspect")],
    [["madang serve --data is gone"], (all) => rename(all.serve.flags, "data", "folder")],
    [["madang serve --port has default 80, and had 8787"], (all) => set(all.serve.flags.port, { default: "80" })],
    [["madang test --json has type string, and had boolean"], (all) => set(all.test.flags.json, { type: "string" })],
    [["madang test --model has multiple none, and had true"], (all) => delete all.test.flags.model.multiple],
    [["madang link no longer takes arguments"], (all) => set(all.link, { takesArguments: false })],
    [[], (all) => set(set(all, { backup: all.build }).serve.flags, { host: { type: "string" } })],
  ])("give the breaks %j", (expected, change) => {
    expect(breaksAfter("commands.json", commandBreaks, change)).toEqual(expected);
  });
});
