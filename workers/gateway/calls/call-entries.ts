import { createHash } from "node:crypto";
import { type Actor, type Fact, newEntry } from "../../audit/entries.ts";
import { type CallEnding, callThrough } from "../../bindings/call-entries.ts";
import type { Connection } from "../../bindings/types.ts";
import type { JsonObject } from "../../contract/common.ts";
import { isJsonObject } from "../../contract/json.ts";
import { LIMITS } from "../../contract/limits.ts";
import type { RequestContext } from "../relay/context.ts";
import { unqualifyName } from "../relay/names.ts";
import type { Outcome } from "../relay/outcomes.ts";

// The audit entries of the gateway's tool calls.

function entryOf({ caller }: RequestContext, fact: Fact) {
  const actor: Actor = { user: caller.userId === null ? null : { id: caller.userId }, via: caller.via };
  return newEntry(actor, { ...fact, via: "gateway" });
}

/** Records a call that the gateway refuses without finding its tool. `name` is as the client sent it. */
export function recordRefusal(context: RequestContext, name: string, detail = "tool_unavailable"): void {
  const { toolbox, server } = context.caller;
  const { slug, own } = (server === null && unqualifyName(name)) || { slug: server, own: name };
  const fact = { action: "tool.called", toolbox: toolbox.toolboxHandle, server: slug, tool: own } as const;
  context.storage.audit.add(entryOf(context, { ...fact, outcome: "denied", detail }));
}

/** Records a call as refused if `holding` keeps it from running, which it does by an answer or by an error. */
export async function recordIfHeld(
  context: RequestContext,
  connection: Connection,
  tool: string,
  holding: Promise<Outcome | undefined>,
): Promise<Outcome | undefined> {
  function record(held?: Outcome): void {
    const detail =
      held?.kind === "abandoned" && held.problem.reason === "approval_denied" ? "declined" : "approval_required";
    context.storage.audit.add(entryOf(context, { ...callThrough(connection, tool), outcome: "denied", detail }));
  }
  const held = await holding.catch((error: unknown) => {
    record();
    throw error;
  });
  if (held) record(held);
  return held;
}

/**
 * Runs a call, and records how it ended. A 2026 client answers a server's question by calling again. The entry of the
 * earlier request then gives way to that of the later one, so that the call has one.
 */
export async function recordCall(
  context: RequestContext,
  { connection, params }: { connection: Connection; params: JsonObject & { name: string } },
  run: () => Promise<Outcome>,
): Promise<Outcome> {
  const { audit } = context.storage;
  const entry = entryOf(context, callThrough(connection, params.name));
  // The state is the client's to send, so the name also holds who called what.
  const nameOf = (requestState: unknown) =>
    createHash("sha256")
      .update(JSON.stringify([entry.token, entry.server, entry.tool, requestState]))
      .digest("hex");
  const finish = audit.begin(entry);
  if (params.requestState !== undefined) audit.drop(nameOf(params.requestState));
  const endedAs = (ending: CallEnding) => ({ ...entry, ...ending, durationMs: Date.now() - entry.at });
  const stopped = () => (context.signal.aborted ? "stopped" : undefined);
  try {
    const outcome = await run();
    if (outcome.kind === "result" && outcome.result.resultType === "input_required") {
      const unanswered = endedAs({ outcome: "error", detail: "input_required" });
      audit.hold(nameOf(outcome.result.requestState), unanswered, LIMITS.callMs);
      finish(null);
    } else {
      const { outcome: how, detail } = endingOfOutcome(outcome);
      finish(endedAs({ outcome: how, detail: how === "error" ? (stopped() ?? detail) : detail }));
    }
    return outcome;
  } catch (error) {
    finish(endedAs({ outcome: "error", detail: stopped() }));
    throw error;
  }
}

function endingOfOutcome(outcome: Outcome): CallEnding {
  switch (outcome.kind) {
    case "result": {
      const { isError, resultType, task } = outcome.result;
      const isTask = resultType === "task" || isJsonObject(task);
      return { outcome: isError === true ? "error" : "ok", detail: isTask ? "task" : undefined };
    }
    case "denied":
      return outcome.remedy === "rule"
        ? { outcome: "denied", detail: "tool_unavailable" }
        : { outcome: "error", detail: outcome.problem.code };
    case "failure":
      return { outcome: "error", detail: outcome.problem.code };
    case "abandoned":
      return { outcome: "error", detail: outcome.problem.reason };
  }
}
