import { expect, test } from "vitest";
import { descriptionFrom } from "./description.ts";

test.for([
  ["Finds books.\n\nAsk for the author first.", "Finds books."],
  ["# Library\n\nFinds books.\n\n## Rules", "Finds books."],
  ["# Library\r\nFinds books.\r\n## Rules\r\nBe brief.", "Finds books."],
  ["#1 for C# books.", "#1 for C# books."],
  ["# Library", ""],
  ["# Library\n\nAudience: These instructions are written for an LLM.\n\n- Use `find` first.", ""],
  [null, ""],
])("the instructions %j give the description %j", ([instructions, description]) => {
  expect(descriptionFrom(instructions)).toBe(description);
});
