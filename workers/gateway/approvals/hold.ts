import { ownerIdOf } from "../../bindings/toolbox/toolboxes.ts";
import type { Connection } from "../../bindings/types.ts";
import type { JsonObject } from "../../contract/common.ts";
import { isJsonObject } from "../../contract/json.ts";
import { type Explanation, explain } from "../../contract/reasons/explain.ts";
import { settingsOf } from "../../platform/settings.ts";
import { sleep } from "../../platform/waits.ts";
import { missingCapability } from "../relay/capabilities.ts";
import type { RequestContext } from "../relay/context.ts";
import { rpcFailure } from "../relay/errors.ts";
import { abandon, type Outcome } from "../relay/outcomes.ts";
import { findConnection } from "../toolbox.ts";
import { type ClaimedApproval, claimApproval, hasDecision } from "./store.ts";

/** In a 2026 client's `inputRequests` and `inputResponses`, a page's key is this and its approval's id. */
const PAGE_KEY_PREFIX = "approval-";
/** How long a retry waits for the person who has just opened the page. Clients commonly give up on a call after 30 or 60 s. */
const DECISION_WAIT_MS = 20_000;
const POLL_MS = 1000;

/**
 * Keeps a call from running until a person has approved it. It returns what to answer in the call's place, or undefined
 * if the call is approved. That uses the approval up. `params` are those of `tools/call`.
 */
export async function holdUnlessApproved(
  context: RequestContext,
  connection: Connection,
  params: JsonObject & { name: string },
): Promise<Outcome | undefined> {
  const { env, caller } = context;
  const claim = () =>
    claimApproval(env, {
      ownerId: caller.userId ?? ownerIdOf(connection),
      bearerId: caller.via.id,
      client: caller.via.name,
      clientType: caller.via.type,
      toolboxId: connection.toolboxId,
      toolbox: connection.toolboxHandle,
      serverId: connection.serverId,
      server: connection.slug,
      revision: connection.revision,
      holderId: connection.holderId,
      tool: params.name,
      arguments: isJsonObject(params.arguments) ? params.arguments : {},
    });
  const answers = isJsonObject(params.inputResponses) ? params.inputResponses : {};
  let approval = await claim();
  const answer = approval && answers[PAGE_KEY_PREFIX + approval.id];
  // A 2026 client retries as soon as its user has agreed to open the page, which is before they have read it.
  const hasOpenedPage = isJsonObject(answer) && answer.action === "accept";
  if (approval?.status === "waiting" && hasOpenedPage && (await waitForDecision(context, approval.id))) {
    if (!(await isUnchanged(context, connection, params.name))) return abandon(explain("gateway_tool_withdrawn"));
    approval = await claim();
  }
  if (approval?.status === "approved") return undefined;

  const approvalsUrl = `${settingsOf(env).PUBLIC_URL}/approvals`;
  const explanation = explainHold(approval, approvalsUrl);
  const wasOfferedPage = Object.keys(answers).some((key) => key.startsWith(PAGE_KEY_PREFIX));
  if (approval?.status === "waiting" && !wasOfferedPage) {
    const { message } = explain("approval_page_offered", { tool: params.name, server: connection.slug });
    const page = { mode: "url", url: `${approvalsUrl}/${approval.id}`, message };
    const request = { method: "elicitation/create", params: page };
    if (!missingCapability(context.client, request)) {
      if (context.client.isStateless) {
        const inputRequests = { [PAGE_KEY_PREFIX + approval.id]: request };
        return { kind: "result", result: { resultType: "input_required", inputRequests } };
      }
      const data = { elicitations: [{ ...page, elicitationId: approval.id }] };
      throw rpcFailure("urlElicitationRequired", explanation, { data });
    }
  }
  // A client that has asked for a task can read only a task or an error.
  if (params.task !== undefined && !context.client.isStateless) throw rpcFailure("invalidRequest", explanation);
  return abandon(explanation);
}

function explainHold(approval: ClaimedApproval | undefined, approvalsUrl: string): Explanation {
  if (!approval) return explain("too_many_approvals", { url: approvalsUrl });
  if (approval.status === "denied") return explain("approval_denied", { until: approval.expiresAt.toISOString() });
  return explain(approval.isRepeat ? "approval_waiting_again" : "approval_waiting", {
    url: `${approvalsUrl}/${approval.id}`,
  });
}

/** Returns whether a person has decided in time. */
async function waitForDecision({ env, signal }: RequestContext, id: string): Promise<boolean> {
  for (let waited = 0; waited < DECISION_WAIT_MS; waited += POLL_MS) {
    await sleep(POLL_MS, signal);
    if (await hasDecision(env, id)) return true;
  }
  return false;
}

async function isUnchanged(
  context: RequestContext,
  { slug, serverId, revision }: Connection,
  tool: string,
): Promise<boolean> {
  const current = await findConnection(context, slug);
  return current?.serverId === serverId && current.revision === revision && current.asks.includes(tool);
}
