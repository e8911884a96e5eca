import { expect, test } from "vitest";
import { createMask } from "../../platform/secrets/mask.ts";
import { parseMessages } from "./messages.ts";

test.each(["result", "jsonrpc", "method", "params", "message", "content", "complete", "progress", "123456"])(
  "a key of %s is masked in what messages carry, and leaves their envelopes whole",
  (key) => {
    const messagesWith = (text) => [
      { id: 123456, result: { resultType: "complete", content: [{ type: "text", text }] } },
      { id: 123456, error: { code: -32602, message: text, data: { [`${text}!`]: text } } },
      { method: "notifications/progress", params: { progress: 1, message: text } },
    ];
    const sent = JSON.stringify(messagesWith(key).map((message) => ({ jsonrpc: "2.0", ...message })));
    expect(parseMessages(sent, createMask([key]))).toEqual(messagesWith("[masked]"));
  },
);

test("a key inside a resource's blob is masked, and any other blob is left as it was sent", () => {
  const resultWith = (key) => ({
    resultType: "complete",
    contents: [{ blob: Buffer.from(`마당 ${key}`).toString("base64") }, { blob: "/+7d\nzA" }],
  });
  const sent = JSON.stringify({ jsonrpc: "2.0", id: 1, result: resultWith("s3cret-key") });
  expect(parseMessages(sent, createMask(["s3cret-key"]))).toEqual([{ id: 1, result: resultWith("[masked]") }]);
});
