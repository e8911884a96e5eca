import { expect } from "vitest";
import { withToken } from "../support/caller.ts";
import { askForConsent, sendToGateway } from "../support/gateway.ts";

// Every route that writes is in one of these two tables, and audit.test.ts fails for one that is in neither.

const READS = "It changes nothing: it is a POST only because it has a body.";
const OWN_WORK = "It changes only the caller's own dialogues, which not even an admin may read.";
const SHAKES_HANDS = "It only opens sessions with servers, and calls no tool.";
const TESTS = "Tool tests change no server, rule or credential, and call no tool.";
const RELISTS = "It lists the servers again. What that finds is recorded as server.changed, .drifted or .offline.";

/** The routes that write no entry, each with the reason. */
export const EXEMPT = {
  "POST /sign-in/social": "It only starts a sign-in. The provider's callback is recorded.",
  "POST /sign-out": "It ends the caller's own session, and changes nobody's access.",
  "POST /notifications/read": "It changes only which of the caller's notifications look new.",
  "POST /sources/{id}/sync":
    "It does now what the schedule does anyway, and changes only the copy of another registry.",
  "POST /webhooks/{id}/test": "It sends one message, which the webhook's deliveries list.",
  "POST /backup/challenges": "A challenge opens nothing. The steps that follow it are recorded.",
  "POST /inspections": READS,
  "POST /imports/parse": READS,
  "POST /model-keys/{provider}/test": READS,
  "POST /toolbox/{slug}/resources/read": READS,
  "POST /toolbox/{slug}/prompts/get": READS,
  "POST /toolbox/{slug}/completions": READS,
  "POST /toolboxes/{toolbox}/servers/{slug}/resources/read": READS,
  "POST /toolboxes/{toolbox}/servers/{slug}/prompts/get": READS,
  "POST /toolboxes/{toolbox}/servers/{slug}/completions": READS,
  "POST /dialogues/{id}/resources/read": READS,
  "POST /dialogues/{id}/apps/{callId}/reads": READS,
  "POST /turns/prepare": SHAKES_HANDS,
  "POST /dialogues/{id}/prepare": SHAKES_HANDS,
  "POST /dialogues": OWN_WORK,
  "POST /comparisons": "It does what POST /turns does, once for each model.",
  "PATCH /dialogues/{id}": OWN_WORK,
  "DELETE /dialogues/{id}": OWN_WORK,
  "PUT /dialogues/{id}/apps/{callId}/context": OWN_WORK,
  "POST /dialogues/{id}/apps/{callId}/events": OWN_WORK,
  "POST /servers/{slug}/tests/cases": TESTS,
  "PUT /servers/{slug}/tests/cases/{id}": TESTS,
  "DELETE /servers/{slug}/tests/cases/{id}": TESTS,
  "POST /servers/{slug}/tests/runs": TESTS,
  "POST /servers/{slug}/tests/runs/{id}/stop": TESTS,
  "POST /toolboxes/{toolbox}/refresh": RELISTS,
  "PUT /links/{name}": "It needs an open link, and then does what POST /servers or POST /servers/{slug}/refresh does.",
};

const KEY = { credentials: { "x-key": "right" } };
const ACCOUNT = { name: "Newcomer", email: "newcomer@example.com", password: "the first password" };
const callOf = (server, tool) => ({ call: { server, tool } });

/**
 * The routes that write entries: a request that succeeds, and exactly the actions that it must write, in any order. The
 * rows run in order on one product. Each function is given the `world` of audit.test.ts.
 *
 * - `as` names the caller in the world, and is by default `owner`.
 * - A parameter of the path is the world's value of that name. `{id}` is the one named after the segment before it.
 * - `before` prepares the request, and may set values of the world. Its entries are not counted.
 * - `keep` gives values of the answer for the world.
 */
export const AUDITED = [
  [
    "POST /sign-up/email",
    ["user.signed_up", "user.signed_in"],
    { as: "newcomer", body: ACCOUNT, keep: ({ user }) => ({ users: user.id, userId: user.id }) },
  ],
  ["POST /sign-in/email", ["user.signed_in"], { as: "newcomer", body: ACCOUNT }],
  [
    "POST /change-password",
    ["user.password_changed", "user.signed_in"],
    { as: "newcomer", body: { currentPassword: ACCOUNT.password, newPassword: "the second password" } },
  ],
  [
    "POST /users/{id}/password-reset",
    ["user.reset_link_created"],
    { as: "admin", keep: ({ url }) => ({ resetToken: new URL(url).searchParams.get("token") }) },
  ],
  [
    "POST /reset-password",
    ["user.password_changed"],
    { as: "newcomer", body: ({ resetToken }) => ({ token: resetToken, newPassword: "the third password" }) },
  ],
  [
    "PATCH /users/{id}",
    ["user.role_changed", "user.changed", "user.deactivated"],
    { as: "admin", body: { role: "reviewer", dailyTokens: 5, active: false } },
  ],
  ["PATCH /users/{id}", ["user.reactivated"], { as: "admin", body: { role: "reviewer", active: true } }],
  ["POST /invitations", ["invitation.created"], { as: "admin", keep: ({ id }) => ({ invitations: id }) }],
  ["DELETE /invitations/{id}", ["invitation.withdrawn"], { as: "admin" }],
  [
    "POST /sources",
    ["source.added"],
    { as: "admin", body: ({ admin }) => ({ url: admin.url }), keep: ({ id }) => ({ sources: id }) },
  ],
  ["DELETE /sources/{id}", ["source.removed"], { as: "admin" }],

  [
    "POST /webhooks",
    ["webhook.created"],
    { as: "admin", body: ({ mcp }) => ({ url: mcp.origin }), keep: ({ id }) => ({ webhooks: id }) },
  ],
  ["DELETE /webhooks/{id}", ["webhook.deleted"], { as: "admin" }],

  ["POST /tokens", ["token.created"], { body: { name: "laptop" }, keep: ({ id }) => ({ tokens: id }) }],
  ["DELETE /tokens/{id}", ["token.revoked"]],
  [
    "POST /gateway/requests/{id}/decision",
    ["client.authorized"],
    { before: async ({ product }) => ({ requests: (await askForConsent(product)).id }), body: { decision: "approve" } },
  ],
  [
    "DELETE /gateway/clients/{id}",
    ["client.revoked"],
    { before: async ({ owner }) => ({ clients: (await owner.get("/gateway/clients")).body.items[0].id }) },
  ],
  ["PUT /model-keys/{provider}", ["model_key.saved"], { body: { apiKey: "a-model-key", models: ["a-model"] } }],
  ["DELETE /model-keys/{provider}", ["model_key.deleted"]],

  ["POST /teams", ["team.created"], { as: "admin", body: ({ team }) => ({ slug: team, name: "A team" }) }],
  ["PATCH /teams/{team}", ["team.changed"], { as: "admin", body: { name: "Renamed" } }],
  [
    "POST /teams/{team}/members",
    ["team.member_added"],
    { as: "admin", body: ({ owner }) => ({ userId: owner.id, role: "owner" }) },
  ],
  ["POST /teams/{team}/members", ["team.member_added"], { body: ({ userId }) => ({ userId }) }],
  ["POST /teams/{team}/members", ["team.member_changed"], { body: ({ userId }) => ({ userId, role: "owner" }) }],
  ["DELETE /teams/{team}/members/{userId}", ["team.member_removed"]],

  [
    "POST /servers",
    ["server.registered", "toolbox.server_added", "credential.saved"],
    { body: ({ mcp, slug }) => ({ url: mcp.url, slug, description: "Some tools", ...KEY }) },
  ],
  ["PATCH /servers/{slug}", ["server.changed"], { body: { name: "Renamed" } }],
  ["POST /servers/{slug}/review", ["review.requested"]],
  ["DELETE /servers/{slug}/review", ["review.withdrawn"]],
  ["POST /servers/{slug}/review", ["review.requested"], { keep: ({ id }) => ({ reviews: id }) }],
  ["PUT /reviews/{id}/trial", ["review.trial_started"], { as: "admin" }],
  ["DELETE /reviews/{id}/trial", ["review.trial_ended"], { as: "admin" }],
  ["POST /reviews/{id}/decision", ["review.decided"], { as: "admin", body: { decision: "approve" } }],
  ["POST /servers/{slug}/suspend", ["server.suspended"], { as: "admin", body: { note: "For a moment" } }],
  ["POST /servers/{slug}/reinstate", ["server.reinstated"], { as: "admin" }],
  ["POST /servers/{slug}/transfer", ["server.transferred"], { body: ({ team }) => ({ team }) }],
  ["PUT /servers/{slug}/access", ["server.access_changed"], { body: ({ team }) => ({ teams: [team] }) }],

  ["POST /toolboxes", ["toolbox.created"], { body: ({ team }) => ({ slug: "ci", team }) }],
  [
    "POST /teams/{team}/tokens",
    ["token.created"],
    { body: { name: "ci", toolbox: "ci" }, keep: ({ id }) => ({ tokens: id }) },
  ],
  ["DELETE /teams/{team}/tokens/{id}", ["token.revoked"]],
  [
    "DELETE /teams/{team}/credentials/{slug}",
    ["credential.erased"],
    {
      async before({ owner, team, slug }) {
        await owner.put(`/toolboxes/${team}.ci/servers/${slug}`, { credential: "shared", ...KEY });
      },
    },
  ],
  ["POST /toolboxes", ["toolbox.created"], { body: ({ toolbox }) => ({ slug: toolbox }) }],
  ["PATCH /toolboxes/{toolbox}", ["toolbox.changed"], { body: { mode: "search" } }],
  ["PUT /toolboxes/{toolbox}/servers/{slug}", ["toolbox.server_added"]],
  ["DELETE /toolboxes/{toolbox}/servers/{slug}/credentials", ["credential.erased"]],
  [
    "PUT /toolboxes/{toolbox}/servers/{slug}",
    ["toolbox.rules_changed", "credential.saved"],
    { body: { approval: "never", ...KEY } },
  ],
  ["DELETE /toolboxes/{toolbox}/servers/{slug}", ["toolbox.server_removed"]],
  [
    "DELETE /toolboxes/{toolbox}",
    ["toolbox.deleted", "token.revoked"],
    { before: async ({ owner, toolbox }) => void (await owner.post("/tokens", { name: "narrow", toolbox })) },
  ],
  ["DELETE /toolbox/{slug}", ["toolbox.server_removed", "credential.erased"]],
  ["PUT /toolbox/{slug}", ["toolbox.server_added", "credential.saved"], { body: KEY }],
  ["DELETE /toolbox/{slug}/credentials", ["credential.erased"]],
  ["PUT /toolbox/{slug}", ["credential.saved"], { body: KEY }],

  [
    "POST /dialogues/{id}/turns",
    ["tool.called"],
    { body: ({ slug }) => callOf(slug, "count"), keep: ({ records }) => ({ callId: records[0].content[0].callId }) },
  ],
  [
    "POST /dialogues/{id}/apps/{callId}/calls",
    ["tool.called", "toolbox.rules_changed"],
    { body: { tool: "save_note", arguments: { text: "A note" }, approved: true, always: true } },
  ],
  [
    "POST /dialogues/{id}/answers",
    ["tool.called"],
    { before: askName, body: ({ requestId }) => ({ requestId, action: "decline" }) },
  ],
  ["POST /dialogues/{id}/stop", ["tool.called"], { before: askName }],
  [
    "POST /dialogues/{id}/shares",
    ["share.created"],
    { body: { access: "public" }, keep: ({ id }) => ({ shares: id }) },
  ],
  ["DELETE /shares/{id}", ["share.revoked"]],
  ["POST /turns", ["tool.called"], { body: ({ slug }) => ({ model: "offline", ...callOf(slug, "count") }) }],
  ["POST /approvals/{id}/decision", ["approval.decided"], { before: holdGatewayCall, body: { decision: "deny" } }],

  ["POST /servers/{slug}/refresh", ["server.changed", "server.drifted"], { before: ({ tools }) => void tools.pop() }],
  ["POST /toolbox/refresh", ["server.offline"], { before: async ({ mcp }) => void (await mcp.close()) }],
  ["POST /servers/{slug}/unpublish", ["server.unpublished"]],
  ["DELETE /servers/{slug}", ["server.deleted"]],
  ["DELETE /teams/{team}", ["team.deleted"]],
  ["DELETE /users/{id}", ["user.role_changed", "user.deleted"], { as: "admin" }],
  ["DELETE /me", ["user.deleted"]],
];

async function holdGatewayCall({ product, owner, slug }) {
  await owner.patch("/toolboxes/default", { gatewayApproval: "madang" });
  await owner.put(`/toolbox/${slug}`, { approval: "always" });
  await sendToGateway(product, (await withToken(owner)).token, "tools/call", { name: `${slug}__count` });
  await expect
    .poll(async () => (await owner.get("/audit?limit=1")).body.items)
    .toMatchObject([{ action: "tool.called", via: "gateway", outcome: "denied", detail: "approval_required" }]);
  return { approvals: (await owner.get("/approvals")).body.items[0].id };
}

/** Begins a call that waits for the user. */
async function askName({ owner, dialogues, slug }) {
  const { body } = await owner.post(`/dialogues/${dialogues}/turns`, callOf(slug, "ask_name"));
  return { requestId: body.last.requests[0].id };
}
