import { expect, test } from "vitest";
import { searchTools } from "./tool-search.ts";

const offer = (server, name, description, properties = {}) => ({
  server,
  tool: { name, description, inputSchema: { type: "object", properties } },
});

const TOOLS = [
  offer("tracker", "createIssue", "Opens an issue in a project"),
  offer("tracker", "delete_issue", "Deletes an issue for good"),
  offer("tracker", "list_issues", "Lists the issues of a project", { state: { enum: ["open", "archived"] } }),
  offer("forge", "list_issues", "Lists the issues of a project"),
  offer("forge", "list_issues_list", "List issues, list issues"),
  offer("sky", "forecast", "도시의 날씨를 알려줍니다"),
  offer("odd", "__proto__", undefined, { constructor: null }),
];

const find = (query, limit = 1) => searchTools(TOOLS, query, limit).map(({ server, tool }) => `${server}/${tool.name}`);

test.each([
  ["I'd like to create an issue", "tracker/createIssue"],
  ["REMOVE these issues", "tracker/delete_issue"],
  ["which are archived?", "tracker/list_issues"],
  ["list the tracker's issues", "tracker/list_issues"],
  ["forge__list_issues", "forge/list_issues"],
  ["내일 서울 날씨는 어때?", "sky/forecast"],
  ["__proto__", "odd/__proto__"],
])("%s finds %s", (query, expected) => expect(find(query)).toEqual([expected]));

test("no more than the limit is found, and nothing that shares no word", () => {
  expect(find("issue", 3)).toHaveLength(3);
  expect([find("what is a quokka?", 5), find("", 5), searchTools([], "issue", 5)]).toEqual([[], [], []]);
});
