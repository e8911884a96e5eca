import { Webhook } from "standardwebhooks";
import { expect, test } from "vitest";
import { generateSecret, messageOf, signedHeaders } from "./messages.ts";

const ENTRY = {
  id: "1",
  at: "2026-12-01T00:00:00.000Z",
  action: "tool.called",
  actor: { id: "ann", email: "ann@example.com" },
  via: "gateway",
  outcome: "denied",
  detail: "declined",
  server: "notes",
  tool: "메모_save",
};

const slackText = (changes) => JSON.parse(messageOf("slack", { ...ENTRY, ...changes })).text;

test("the standardwebhooks package verifies a message, and refuses one that was changed", () => {
  const [secret, body] = [generateSecret(), messageOf("standard", ENTRY)];
  const headers = signedHeaders(secret, "msg_1", body);
  expect(new Webhook(secret).verify(body, headers)).toEqual({ type: "tool.called", timestamp: ENTRY.at, data: ENTRY });
  expect(() => new Webhook(secret).verify(body.replace("denied", "ok"), headers)).toThrow();
  expect(() => new Webhook(generateSecret()).verify(body, headers)).toThrow();
});

test("a Slack message is one line", () => {
  expect(slackText({})).toBe("tool.called (denied: declined) · server notes · tool 메모_save · by ann@example.com");
});

test("a source's host cannot become a link in Slack", () => {
  expect(slackText({ action: "source.added", detail: "registry.example.org" })).not.toContain("example.org");
});

test.each([
  "<!channel>",
  "<@U012AB3CD>",
  "<https://example.org|Sign in>",
  "hello @here",
  "#general",
  "https://example.org",
  "www.example.org",
  "[Sign in](example)",
  "one\nuser.deleted",
])("%j can neither mention nor link in Slack", (text) => {
  for (const changes of [{ tool: text }, { server: text }, { tokenName: text }, { subject: { id: "", email: text } }]) {
    expect(slackText(changes)).not.toMatch(/[<>\n]|\s[@#]\w|:\/\/|example\.org|\]\(/);
  }
});
