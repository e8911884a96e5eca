import { LIMITS } from "../../contract/limits.ts";
import { failedResult } from "../../contract/protocol/mcp.ts";
import type { Model, ModelAnswer, ModelEvent } from "../../models/types.ts";
import { unlessAborted } from "../../platform/waits.ts";
import { withApps } from "../apps/call-app.ts";
import { addCall, addUsage, type PendingCall } from "../store/checkpoint.ts";
import { textOfFile } from "../store/files.ts";
import { isAsleep } from "../store/journal.ts";
import { recordCallResult } from "./call-results.ts";
import { askForApproval, runCalls } from "./calls.ts";
import { endTurn, pauseTurn } from "./endings.ts";
import { findConnection, type Run } from "./run.ts";
import { cancelTasks, hasTasks } from "./tasks.ts";
import { askWithTools, SEARCH_TOOL_SLUG, toolsForModel } from "./tool-selection.ts";

/**
 * No tokenizer packs this many characters into a token, so the model layer always gets enough history to choose from.
 */
const MAX_CHARACTERS_PER_TOKEN = 6;

/**
 * The agent loop. It continues from the turn's checkpoint, and returns when the turn has ended, or must wait for the
 * user or for a task's next poll.
 */
export async function runTurn(run: Run): Promise<void> {
  const { journal, model } = run;
  const { turn } = journal;
  if (turn.fresh && !turn.ending) await refreshServers(run);
  while (!turn.ending) {
    if (turn.calls.some((call) => call.state === "ready")) await runCalls(run);
    else if (isAsleep(turn)) return;
    else if (turn.calls.length > 0) return pauseTurn(journal);
    else if (!model) turn.ending = "done";
    else if (turn.steps >= LIMITS.stepsPerTurn) turn.ending = "step_limit";
    else await runModelStep(run, model);
  }
  if (hasTasks(turn)) await cancelTasks(run);
  endTurn(journal, turn.ending);
}

async function refreshServers({ journal, toolbox, signal }: Run): Promise<void> {
  journal.emit({ type: "progress", stage: "refreshing" });
  const problems = await unlessAborted(toolbox.refresh(signal), signal).catch((error: unknown) => {
    if (signal.aborted) return [];
    throw error;
  });
  for (const problem of problems) {
    journal.notify("server_unavailable", problem);
  }
  journal.turn.fresh = false;
}

/** Runs one step of the loop: asks the model, stores its record, and queues the tool calls that it made. */
async function runModelStep(run: Run, model: Model): Promise<void> {
  const { journal, signal } = run;
  const { records, hasOlder } = journal.history(model.contextTokens * MAX_CHARACTERS_PER_TOKEN);
  journal.emit({ type: "progress", stage: "model" });
  let callsNamed = 0;
  const { answer } = await askWithTools(run, model, {
    messages: records.filter((record) => record.content.length > 0),
    hasOlder,
    loadImage: (url) => journal.files.load(url)?.data ?? null,
    loadText(url) {
      const file = journal.files.load(url);
      return file ? textOfFile(file) : null;
    },
    signal,
    onEvent(event) {
      // Only the calls that run first are warmed up. A further handshake would queue for a connection, and time out.
      if (event.type !== "calling" || ++callsNamed <= LIMITS.parallelCalls) handleModelEvent(run, event);
    },
  });
  storeAnswer(run, model, answer);
}

function handleModelEvent({ journal, toolbox }: Run, event: ModelEvent): void {
  const recordId = journal.turn.draftId;
  switch (event.type) {
    case "delta":
      journal.emit({ type: "delta", recordId, kind: event.kind, text: event.text });
      break;
    case "discard":
      journal.emit({ type: "discard", recordId });
      break;
    case "notice":
      // Every step that has the search tool reports it, and the user is told once in a turn.
      if (event.stage === "tool_search" && journal.log.hasStage(event.stage)) break;
      journal.notify(event.stage, event);
      break;
    case "context":
      journal.learnContext(event.tokens);
      break;
    case "exchange":
      journal.trace({ ...event.exchange, kind: "model", recordId });
      break;
    case "calling": {
      const connection = findConnection(toolbox, event.server);
      if (connection) toolbox.warmUp(connection);
    }
  }
}

function storeAnswer(run: Run, model: Model, answer: ModelAnswer): void {
  const { journal, toolbox } = run;
  const { turn } = journal;
  const { replay, usage, refusals, end } = answer;
  const content = withApps(answer.content, toolbox.connections);
  const id = turn.draftId;
  turn.draftId = crypto.randomUUID();
  turn.steps++;
  turn.usage = addUsage(turn.usage, usage);

  const calls: PendingCall[] = [];
  for (const part of content.filter((each) => each.type === "tool_call")) {
    const call = addCall(turn, part);
    calls.push(call);
    if (!refusals[call.callId] && askForApproval(run, call)) part.needsApproval = true;
    journal.emit(part);
  }
  // A step with calls never ends the turn, even if the token limit cut them off: the model is told so and tries again.
  if (calls.length === 0) turn.ending ??= end;
  journal.commit(
    content.length > 0 || usage ? { id, role: "assistant", content, model: model.id, usage, replay } : undefined,
  );

  for (const call of calls) {
    const refusal = refusals[call.callId];
    if (!refusal) continue;
    const connection = findConnection(toolbox, call.server);
    const isOffered = connection && toolsForModel(connection.tools).some(({ name }) => name === call.tool);
    if (isOffered) toolbox.countInvalidArguments(connection, call.tool);
    const reason = isOffered || call.server === SEARCH_TOOL_SLUG ? "call_arguments_invalid" : "call_tool_not_offered";
    recordCallResult(journal, call, { ...failedResult(refusal, "invalid_call"), reason });
  }
}
