import type { ModelChoice } from "../../accounts/model-keys/model-choices.ts";
import type { Connection } from "../../bindings/types.ts";
import type { InputAnswer } from "../../contract/chat/dialogues.ts";
import type { Content } from "../../contract/chat/records.ts";
import { explainedResult } from "../../contract/protocol/mcp.ts";
import { type Explanation, explain } from "../../contract/reasons/explain.ts";
import type { Model } from "../../models/types.ts";
import { logFailure } from "../../platform/errors.ts";
import { sleep } from "../../platform/waits.ts";
import { withApps } from "../apps/call-app.ts";
import { takeAppContexts } from "../apps/model-context.ts";
import type { DialogueKey } from "../database/dialogue-key.ts";
import { addCall, createTurnState, type TurnState } from "../store/checkpoint.ts";
import { beginJournal, type Journal, type JournalOptions, loadJournal } from "../store/journal.ts";
import { recordsOfTurn } from "../store/transcript.ts";
import { applyAnswer } from "./answers.ts";
import { recordCallResult } from "./call-results.ts";
import { endTurn } from "./endings.ts";
import { runTurn } from "./loop.ts";
import { listReplacedCalls, removeReplacedFiles } from "./replacement.ts";
import { Run, type TurnToolbox } from "./run.ts";
import { hasTasks } from "./tasks.ts";

/**
 * The connections and models that a turn can use. They are read again for each run and never stored, so the user's
 * changes take effect.
 */
export interface TurnResources {
  connections: Connection[];
  modelChoices: ModelChoice[];
}

/** All that the loop needs from the outside. A dialogue's object supplies it from Cloudflare's bindings. */
export interface RunnerPorts extends JournalOptions {
  toolShare: number;
  readResources(journal: Journal): Promise<TurnResources>;
  openModel(choice: ModelChoice): Promise<Model>;
  openToolbox(journal: Journal, connections: Connection[]): TurnToolbox;
  /** Arranges to wake the object later, in case it dies before the turn has ended and reached D1. */
  onActive(): void;
  /** Arranges for `wake` to be called at the journal's `pollAt`. */
  onSleep(): void;
}

/** A turn that has been checked, and can begin. */
export interface TurnOpening
  extends Pick<TurnState, "id" | "model" | "dialogueModel" | "servers" | "toolbox" | "actor" | "fresh"> {
  /** The user's message, or the call that they make by hand. */
  content: Content[];
  /** The id of the turn that this one retries or edits. */
  replaces?: string;
  /** Why each of the dialogue's servers that can no longer be used is gone. */
  unavailable: Explanation[];
}

/**
 * The most restarts that a turn recovers from. The count is never reset during a turn, so a turn that crashes its
 * object is not paid for again and again.
 */
export const MAX_RECOVERIES = 5;

/** The delays between attempts to read a recovered turn's resources from D1. They add up to about ten minutes. */
const RESOURCE_RETRY_DELAYS_MS = Array.from({ length: 26 }, (_, tries) => Math.min(500 * 2 ** tries, 30_000));

/** Holds a dialogue's latest turn, and ensures that the turn has exactly one run while it needs one. */
export class TurnRunner {
  journal: Journal | undefined;
  readonly #ports: RunnerPorts;
  #current: { opened: Promise<Run>; abort: AbortController; done: Promise<void> } | undefined;

  constructor(ports: RunnerPorts) {
    this.#ports = ports;
    this.journal = loadJournal(ports);
  }

  /** Begins a turn and its first run. Nothing here awaits, so no other request can begin a turn meanwhile. */
  begin(key: DialogueKey, opening: TurnOpening, resources: TurnResources): void {
    const { content: given, replaces, unavailable, ...fields } = opening;
    const turn = createTurnState({ ...fields, number: (this.journal?.turn.number ?? 0) + 1 });
    const replaced = replaces ? recordsOfTurn(this.#ports.store, replaces).flatMap((record) => record.content) : [];
    const replacedCalls = replaces ? listReplacedCalls(replaced, this.journal?.log.notes().replacedCalls) : undefined;
    const contexts = turn.model ? takeAppContexts(this.#ports.store, replaced) : [];
    const content = [...withApps(given, resources.connections), ...contexts];
    const journal = beginJournal(this.#ports, key, turn, this.journal);
    this.journal = journal;
    journal.emit({ type: "progress", stage: "accepted", turnId: turn.id, dialogueId: key.dialogueId, replacedCalls });
    for (const explanation of unavailable) journal.notify("server_unavailable", explanation);
    for (const call of content.filter((part) => part.type === "tool_call")) {
      addCall(turn, call);
      journal.emit(call);
    }
    removeReplacedFiles(journal.files, replaced, content);
    journal.commit({ role: "user", content, replaces });
    this.#launch(journal, async () => resources);
  }

  /** Stores the user's answer and carries the turn on, or throws if the answer is invalid. */
  answer(journal: Journal, answer: InputAnswer, resources: TurnResources): void {
    const reply = applyAnswer(journal, answer, resources.connections);
    if (!this.#current) {
      this.#launch(journal, async () => resources);
      return;
    }
    this.#ports.onActive();
    const deliver = (run: Run): void => {
      run.toolbox.connections = resources.connections;
      run.deliverAnswer(answer.requestId, reply);
    };
    // If the run cannot be opened, `#execute` ends the turn.
    this.#current.opened.then(deliver, () => {});
  }

  /** Polls the tasks that are due. The toolbox is read again for it, so a user who has lost access polls no more. */
  wake(): void {
    const { journal } = this;
    const now = Date.now();
    if (!journal || journal.turn.ending || journal.pollAt === null || journal.pollAt > now) return;
    for (const call of journal.turn.calls) {
      if (call.state === "sleeping" && call.task && call.task.pollAt <= now) call.state = "ready";
    }
    journal.commit();
    if (!this.#current) {
      this.#launch(journal, (signal) => this.#readResourcesWithRetry(journal, signal));
      return;
    }
    const wakeRun = async (run: Run): Promise<void> => {
      // While D1 is down, the run goes on with what it knows.
      const { connections } = await this.#ports.readResources(journal).catch(() => run.toolbox);
      run.toolbox.connections = connections;
      run.wake();
    };
    this.#current.opened.then(wakeRun, () => {});
  }

  /**
   * Carries on a turn that an earlier instance of the object left unfinished. Started calls are not sent again, and
   * tasks are asked for again.
   */
  recover(): void {
    const { journal } = this;
    if (!journal?.active || this.#current) return;
    const { turn } = journal;
    if (++turn.recoveries > MAX_RECOVERIES) {
      turn.ending ??= { ...explain("turn_interrupted", { limit: MAX_RECOVERIES }), retryable: true };
    }
    // Events after the last commit were lost. Only the unfinished model record can have streamed text among them, so
    // readers are told to discard it.
    journal.emit({ type: "discard", recordId: turn.draftId });
    if (turn.ending) {
      this.#ports.onActive();
      if (turn.recoveries <= MAX_RECOVERIES && hasTasks(turn)) void this.#endAfterCancellingTasks(journal);
      else endTurn(journal, turn.ending);
      return;
    }
    journal.notify("recovered", explain("turn_recovered"));
    for (const call of turn.calls.filter(({ state }) => state === "started")) {
      if (call.task) call.state = call.questions.length > 0 ? "waiting" : "ready";
      else recordCallResult(journal, call, explainedResult(explain("call_interrupted"), "outcome_unknown"));
    }
    journal.commit();
    this.#launch(journal, (signal) => this.#readResourcesWithRetry(journal, signal));
  }

  /** Stops the turn, and resolves once it has ended. */
  async stop(): Promise<void> {
    const { journal } = this;
    if (!journal || journal.status === "idle") return;
    this.#ports.onActive();
    journal.turn.ending ??= "stopped";
    if (!this.#current) {
      return hasTasks(journal.turn) ? this.#endAfterCancellingTasks(journal) : endTurn(journal, journal.turn.ending);
    }
    journal.commit();
    this.#current.abort.abort();
    await this.#current.done;
  }

  /** Gives an ending turn one more run, in which to cancel its tasks. If D1 is down, the turn ends without that. */
  async #endAfterCancellingTasks(journal: Journal): Promise<void> {
    journal.commit();
    this.#launch(journal, () => this.#ports.readResources(journal));
    await this.#current?.done;
  }

  #launch(journal: Journal, loadResources: (signal: AbortSignal) => Promise<TurnResources>): void {
    this.#ports.onActive();
    const abort = new AbortController();
    const opened = loadResources(abort.signal).then((resources) => this.#openRun(journal, resources, abort.signal));
    this.#current = { opened, abort, done: this.#execute(journal, opened, abort) };
  }

  async #openRun(journal: Journal, { connections, modelChoices }: TurnResources, signal: AbortSignal): Promise<Run> {
    const { turn } = journal;
    const choice = modelChoices.find(({ id }) => id === turn.model);
    if (turn.model && !choice)
      turn.ending ??= { ...explain("turn_model_gone", { model: turn.model }), retryable: false };
    const model = choice ? await this.#ports.openModel(choice) : null;
    const contextTokens = journal.learnedContext();
    if (contextTokens) model?.limitContext(contextTokens);
    const toolbox = this.#ports.openToolbox(journal, connections);
    const { toolShare, onSleep } = this.#ports;
    const samplingChoice = choice ?? modelChoices.find(({ id }) => id === turn.dialogueModel);
    const openSamplingModel = async () => (samplingChoice ? this.#ports.openModel(samplingChoice) : null);
    return new Run({ journal, toolbox, model, toolShare, signal, openSamplingModel, onSleep });
  }

  async #execute(journal: Journal, opened: Promise<Run>, abort: AbortController): Promise<void> {
    let run: Run | undefined;
    try {
      run = await opened;
      await runTurn(run);
    } catch (error) {
      if (!abort.signal.aborted) logFailure("A turn failed", error);
      abort.abort();
      const failure = { ...explain("turn_internal_error"), retryable: true };
      endTurn(journal, journal.turn.ending ?? failure);
    } finally {
      this.#current = undefined;
      run?.toolbox.close();
    }
  }

  async #readResourcesWithRetry(journal: Journal, signal: AbortSignal): Promise<TurnResources> {
    for (const wait of RESOURCE_RETRY_DELAYS_MS) {
      try {
        return await this.#ports.readResources(journal);
      } catch {
        await sleep(wait, signal);
      }
    }
    return this.#ports.readResources(journal);
  }
}
