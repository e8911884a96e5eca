import { expect, test } from "vitest";
import { signedIn } from "../../test/support/principals.ts";
import { toolRuleFor } from "../contract/toolboxes/tool-rule.ts";
import { access } from "./access.ts";
import { ANONYMOUS } from "./principal.ts";

const PRINCIPALS = [ANONYMOUS, signedIn("user"), signedIn("owner"), signedIn("reviewer", "reviewer")];
const DRAFT = { ownerId: "owner", draft: true, open: true, neverApproved: true, latestRevision: 3 };
const PUBLISHED = { ...DRAFT, draft: false, neverApproved: false, published: true, approvedRevision: 1 };
const SUSPENDED = { ...PUBLISHED, published: false, suspended: true };

test.each([
  ["server.use", "a draft", DRAFT, ["-", "-", "owner 3", "-"]],
  ["server.use", "a first request", { ...DRAFT, pendingRevision: 2 }, ["-", "-", "owner 3", "firstReview 2"]],
  [
    "server.use",
    "an update",
    { ...PUBLISHED, pendingRevision: 2 },
    ["published 1", "published 1", "owner 3", "published 1"],
  ],
  ["server.use", "a trial", { ...PUBLISHED, triedRevision: 2 }, ["published 1", "published 1", "owner 3", "trial 2"]],
  ["server.use", "a suspended server", SUSPENDED, ["-", "-", "owner 3", "-"]],
  ["server.readListing", "a suspended server", SUSPENDED, ["-", "-", "owner 3", "suspended 1"]],
])("%s of %s gives a visitor, a user, the owner and a reviewer their revisions", (action, _name, server, expected) => {
  const decisions = PRINCIPALS.map((principal) => access(principal, action, server));
  expect(decisions.map(({ allowed, reason, revision }) => (allowed ? `${reason} ${revision}` : "-"))).toEqual(expected);
});

const TEAM_PRINCIPALS = [
  signedIn("outsider", "reviewer", { other: "owner" }),
  signedIn("member", "user", { team: "member" }),
  signedIn("lead", "user", { team: "owner" }),
  signedIn("admin", "admin"),
];
const LIMITED = { ...PUBLISHED, open: false };

test.each([
  ["server.use", "draft", DRAFT, ["-", "teamDraft 3", "owner 3", "-"]],
  ["server.use", "open server", PUBLISHED, ["published 1", "published 1", "owner 3", "published 1"]],
  ["server.use", "limited server", LIMITED, ["-", "member 1", "owner 3", "-"]],
  ["server.use", "suspended server", SUSPENDED, ["-", "-", "owner 3", "-"]],
  ["server.readListing", "limited server", LIMITED, ["-", "member 1", "owner 3", "admin 1"]],
  ["server.assign", "limited server", LIMITED, ["-", "-", "owner 3", "admin 1"]],
])(
  "%s of a team's %s gives an outsider, a member, an owner and an admin their revisions",
  (action, _name, server, expected) => {
    const decisions = TEAM_PRINCIPALS.map((principal) => access(principal, action, { ...server, ownerId: "team" }));
    expect(decisions.map(({ allowed, reason, revision }) => (allowed ? `${reason} ${revision}` : "-"))).toEqual(
      expected,
    );
  },
);

test("a reviewer judges the servers of a team that they are in, unless they are one of its owners", () => {
  const judges = (role) => access(signedIn("ann", "reviewer", { team: role }), "server.judge", { ownerId: "team" });
  expect([judges("member").allowed, judges("owner").allowed]).toEqual([true, false]);
});

test("only an admin judges their own server", () => {
  const reasons = ["reviewer", "admin"].map((role) => access(signedIn("owner", role), "server.judge", DRAFT).reason);
  expect(reasons).toEqual(["You cannot judge your own server.", "admin"]);
});

test("a visitor does not own what has no owner", () => {
  expect(access(ANONYMOUS, "server.manage", { ownerId: null }).allowed).toBe(false);
});

test.each([
  ["never", false, ["allow", "allow"]],
  ["writes", false, ["allow", "ask"]],
  ["writes", true, ["allow", "allow"]],
  ["always", true, ["ask", "ask"]],
])("with approval %s and clientApproves %s, a read and a write get %s", (approval, clientApproves, expected) => {
  const tools = [{ name: "read", annotations: { readOnlyHint: true } }, { name: "constructor" }];
  const rulesOf = (rules) => tools.map((tool) => toolRuleFor(tool, { approval, rules, clientApproves }));
  expect(rulesOf({})).toEqual(expected);
  expect(rulesOf({ read: "off", constructor: "ask" })).toEqual(["off", "ask"]);
});
