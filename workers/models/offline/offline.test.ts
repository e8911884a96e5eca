import { expect, test } from "vitest";
import { askModel, offeredTool, recordsOf, userMessage } from "../../../test/support/model-requests.ts";
import { inspect } from "../../mcp/inspection/inspect.ts";
import { fetchSample } from "../../samples/fetch.ts";
import { SAMPLES } from "../../samples/listings.ts";
import { openModel } from "../open.ts";
import { SEARCH_TOOL, searchTools } from "../tools/tool-search.ts";
import { parseUserMessage } from "./parse-message.ts";

const model = await openModel({ id: "offline", allowLocal: false });

const samples = await Promise.all(
  SAMPLES.map(async ({ slug, path, credentials }) => {
    const { tools } = await inspect({ url: `https://madang.example${path}`, fetch: fetchSample, headers: credentials });
    return tools.map((tool) => ({ server: slug, tool }));
  }),
);

function tool(name, description, properties = {}, required = Object.keys(properties)) {
  return offeredTool("demo", { name, description, inputSchema: { type: "object", properties, required } });
}
const [text, number] = [{ type: "string" }, { type: "number" }];
const OTHERS = [
  tool("echo", "Echoes back the input", { message: text }),
  tool("search_books", "Finds books by title or author", { query: text, limit: { type: "integer" } }, ["query"]),
  tool("fetchPage", "Downloads a web page", { url: text }),
  tool("convert_length", "Converts a length", {
    value: number,
    unit: { enum: ["km", "mi"], description: "km (kilometres, 킬로미터), mi (miles, 마일)" },
  }),
  tool(
    "book_room",
    "Books a hotel room",
    {
      checkIn: { ...text, format: "date" },
      checkOut: { ...text, format: "date" },
      guests: number,
      breakfast: { type: "boolean" },
    },
    ["checkIn", "checkOut", "guests"],
  ),
  tool("delete_playlist", "Removes a playlist for good", { title: text }),
  tool("city_time", "The local time in a city", { city: text }),
];
const ALL = [...samples.flat(), ...OTHERS];

const say = (message, tools = ALL) => askModel(model, { messages: [userMessage(message)], tools });
const day = expect.stringMatching(/^\d{4}-\d\d-\d\d$/);

test.each(SAMPLES.flatMap(({ slug, starters }) => starters.map((starter) => [starter, slug])))(
  "the starter %s calls a tool of %s with valid arguments, alone or among other servers",
  async (starter, slug) => {
    for (const tools of [ALL.filter(({ server }) => server === slug), ALL]) {
      const { calls, refusals } = await say(starter, tools);
      expect([calls.map(({ server }) => server), refusals]).toEqual([[slug], {}]);
    }
  },
);

test.each([
  ["128 곱하기 7", "calculate", { op: "multiply", a: 128, b: 7 }],
  ["128곱하기7은?", "calculate", { op: "multiply", a: 128, b: 7 }],
  ["144를 12로 나눠줘", "calculate", { op: "divide", a: 144, b: 12 }],
  ["3과 4를 더해줘", "calculate", { op: "add", a: 3, b: 4 }],
  ["1,500-275", "calculate", { op: "subtract", a: 1500, b: 275 }],
  ["what's -2.5 × 4?", "calculate", { op: "multiply", a: -2.5, b: 4 }],
  ["12x3", "calculate", { op: "multiply", a: 12, b: 3 }],
  ["Subtract 3 from 10", "calculate", { op: "subtract", a: 10, b: 3 }],
  ["코미디 애니메이션 목록 보여줘", "ListAnimation", { genre: "comedy" }],
  ["로맨스를 보고 싶어", "ListAnimation", { genre: "romance" }],
  ["List animations", "ListAnimation", {}],
  ["애니 추천해줘", "RecommendAnimation", {}],
  ["2027년 3월 1일 날씨는?", "get_weather", { date: "2027-03-01" }],
  ["내일의 날씨가 궁금해", "get_weather", { date: day }],
  ['Echo "3 + 4, it\'s today"', "echo", { message: "3 + 4, it's today" }],
  ["Echo: hi there!", "echo", { message: "hi there!" }],
  ["Delete the playlist 'Rain'", "delete_playlist", { title: "Rain" }],
  ["echo hello to the world", "echo", { message: "hello to the world" }],
  ["Find 3 books about 'sea otters'", "search_books", { query: "sea otters", limit: 3 }],
  ['"토지" 책을 검색해줘', "search_books", { query: "토지" }],
  ["Download https://docs.example/a?b=1.", "fetchPage", { url: "https://docs.example/a?b=1" }],
  ["Convert 5 to miles", "convert_length", { value: 5, unit: "mi" }],
  ["26을 킬로미터로 변환해줘", "convert_length", { value: 26, unit: "km" }],
  [
    "Book a room for 2 guests from May 3, 2027 to 2027-05-06 with breakfast",
    "book_room",
    { checkIn: "2027-05-03", checkOut: "2027-05-06", guests: 2, breakfast: true },
  ],
  ['echo {"message": "as written"}', "echo", { message: "as written" }],
  ['calculate {"b": 2, "a": 8, "op": "divide"}', "calculate", { op: "divide", a: 8, b: 2 }],
  ["What time is it in New York?", "city_time", { city: "New York" }],
  ["서울의 시간을 알려줘", "city_time", { city: "서울" }],
])("%s", async (message, name, input) => {
  expect((await say(message)).calls.map((call) => [call.tool, call.arguments])).toEqual([[name, input]]);
});

test("relative dates count from today, in the order written", () => {
  const { dates } = parseUserMessage("yesterday, 오늘, tomorrow, 모레, 1월 5일", new Date("2026-12-31T10:00:00Z"));
  expect(dates).toEqual(["2026-12-30", "2026-12-31", "2027-01-01", "2027-01-02", "2026-01-05"]);
});

test("weekdays and days ahead count from today, a Thursday", () => {
  const message = "Thursday, next Thursday, on monday, 금요일에, 다음 주 금요일, in 3 days, 10일 후";
  const days = parseUserMessage(message, new Date("2027-04-01T10:00:00Z")).dates.map((date) => Number(date.slice(-2)));
  expect(days).toEqual([1, 8, 5, 2, 9, 4, 11]);
});

test("among hundreds of tools, the one that is asked for or named is called", async () => {
  const many = Array.from({ length: 600 }, (_, n) => tool(`read_ledger_${n}`, `Reads ledger ${n}. `.repeat(40)));
  const chosen = async (message) => (await say(message, [...many, ...ALL])).calls.map((call) => call.tool);
  expect([await chosen("128 곱하기 7"), await chosen("Call read_ledger_599")]).toEqual([
    ["calculate"],
    ["read_ledger_599"],
  ]);
});

test("a tool with thousands of choices is still called", async () => {
  const colour = { description: "red (warm), ".repeat(2000), enum: Array.from({ length: 7000 }, (_, n) => `red${n}`) };
  const { calls } = await say('Paint it "red7"', [tool("paint", "Paints a wall", { colour })]);
  expect(calls).toMatchObject([{ arguments: { colour: "red7" } }]);
});

test.each([
  ["128*7", ["calculate"], /^$/],
  ["토지 책을 검색해줘", ["search_books"], /^$/],
  ["안녕하세요", [], /찾지 못했습니다/],
])("in a toolbox that is too large to be sent, %s is searched for first", async (message, called, said) => {
  const search = { ...tool(SEARCH_TOOL.name, "Finds tools", { query: text }), server: SEARCH_TOOL.server };
  const searching = await say(message, [search]);
  const found = searchTools(ALL, String(searching.calls[0].arguments.query), 5);
  const messages = [userMessage(message), ...recordsOf(model, searching, "Loaded")];
  const answer = await askModel(model, { messages, tools: [search, ...found] });
  expect([answer.calls.map((call) => call.tool), answer.text]).toEqual([called, expect.stringMatching(said)]);
});

test.each([
  ["Hello there!", ALL, /could not work out which tool.*`ListAnimation`.*offline stand-in.*MODELS/s],
  ["What is in the playlist 'Rain'?", OTHERS, /could not work out which tool/],
  ["안녕하세요", ALL, /알아내지 못했습니다.*오프라인 대역/s],
  ["Calculate with 5", ALL, /`op`: one of `add`, .*`b`: a number/s],
  ["2+3*4", ALL, /no place for 4\. Ask for one step/],
  ["날씨 알려줘", ALL, /`date`: 날짜/],
  ["128 times 7", [], /no tool for me to call/],
])("%s is answered with what is missing", async (message, tools, expected) => {
  expect(await say(message, tools)).toMatchObject({ calls: [], text: expect.stringMatching(expected), usage: null });
});

test.each([
  ["128 곱하기 7", "896", {}, /^`calculate` \(calculator\) 도구의 결과입니다\.\n\n896\n/],
  ["1 / 0", "Cannot divide by zero.", { isError: true }, /did not succeed:\n\n(Error: )?Cannot divide/],
  ["echo hi", '{"books":[{"title":"Toji","tags":["a","b"]}]}', {}, /- \*\*books\*\*\n {2}- title: Toji · tags: a, b\n/],
])("the result of %s is streamed readably", async (message, output, more, expected) => {
  const messages = [userMessage(message), ...recordsOf(model, await say(message), output, more)];
  const answer = await askModel(model, { messages, tools: ALL });
  expect(answer).toMatchObject({ end: "done", calls: [], text: expect.stringMatching(expected) });
  expect(answer.events.filter(({ type }) => type === "delta").length).toBeGreaterThan(5);
});
