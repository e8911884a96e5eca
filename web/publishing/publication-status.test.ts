import { expect, test } from "vitest";
import { canRequestReview, getPublicationStatus } from "./publication-status.ts";

const DRAFT = {
  ...{ url: "https://example.com/mcp", auth: { type: "none" }, toolCount: 1, findings: [] },
  ...{ status: "draft", revision: 2, approvedRevision: null, review: null, health: null },
};
const PUBLISHED = { status: "published", approvedRevision: 2 };
const ERROR = { findings: [{ severity: "error" }] };

test.each([
  ["draft", true, { findings: [{ severity: "warning" }] }],
  ["team_draft", true, { team: "platform" }],
  ["blocked", false, ERROR],
  ["unconnected", false, { ...ERROR, toolCount: 0, auth: { type: "oauth" } }],
  ["pending", false, { review: { status: "pending", revision: 2 } }],
  ["pending_older", true, { review: { status: "pending", revision: 1 } }],
  ["rejected", true, { review: { status: "rejected", revision: 2 } }],
  ["draft", true, { review: { status: "rejected", revision: 1 } }],
  ["current", false, { ...PUBLISHED, ...ERROR }],
  ["changed", true, { ...PUBLISHED, revision: 3 }],
  ["drifted", false, { ...PUBLISHED, health: { online: true, drifted: true } }],
  ["offline", false, { ...PUBLISHED, health: { online: false } }],
  ["suspended", true, { ...PUBLISHED, status: "suspended" }],
  ["linked", false, { url: "link://owner/calc", health: { online: true } }],
  ["unlinked", false, { url: "link://owner/calc", health: { online: false } }],
])("%s, and a review can be asked for: %s", (publicationStatus, canRequest, overrides) => {
  const server = { ...DRAFT, ...overrides };
  expect([getPublicationStatus(server), canRequestReview(server)]).toEqual([publicationStatus, canRequest]);
});
