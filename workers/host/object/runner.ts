import { openModelChoice } from "../../accounts/model-choices.ts";
import type { InputAnswer } from "../../contract/dialogues.ts";
import type { Model } from "../../models/types.ts";
import { logFailure } from "../../platform/errors.ts";
import type { JsonStore } from "../../platform/json-store.ts";
import { settingsOf } from "../../platform/settings.ts";
import type { DialogueKey } from "../dialogue-key.ts";
import { applyAnswer } from "../loop/answers.ts";
import { endTurn } from "../loop/closing.ts";
import { runTurn } from "../loop/loop.ts";
import type { Run } from "../loop/ports.ts";
import { recoverTurn, recoveryFailed } from "../loop/recovery.ts";
import type { TurnState } from "../loop/turn-state.ts";
import { beginJournal, type JournalOptions, loadJournal, type StoredJournal } from "../store/journal.ts";
import { openToolbox, readTurnResources, type TurnResources } from "./turn-resources.ts";

export interface RunnerHooks {
  /**
   * Called before a turn changes. It must arrange to wake the object, in case that dies before the change reaches D1.
   */
  onActive: () => void;
  onClose: () => void;
}

/** The delays between attempts to read a recovered turn's resources from D1. They add up to about ten minutes. */
const RESOURCE_RETRY_DELAYS_MS = Array.from({ length: 26 }, (_, tries) => Math.min(500 * 2 ** tries, 30_000));

/** Holds a dialogue's latest turn, and ensures that the turn has exactly one run while it needs one. */
export class TurnRunner {
  journal: StoredJournal | undefined;
  readonly #env: Env;
  readonly #store: JsonStore;
  readonly #hooks: RunnerHooks;
  #current: { run: Run; abort: AbortController; done: Promise<void> } | undefined;

  constructor(env: Env, store: JsonStore, hooks: RunnerHooks) {
    this.#env = env;
    this.#store = store;
    this.#hooks = hooks;
    this.journal = loadJournal(this.#journalOptions());
  }

  /** Begins a turn and its first run. Nothing here awaits, so no other request can begin a turn meanwhile. */
  begin(
    key: DialogueKey,
    turn: TurnState,
    resources: TurnResources,
    storeFirstRecord: (journal: StoredJournal) => void,
  ): void {
    this.journal = beginJournal(this.#journalOptions(), key, turn, this.journal);
    storeFirstRecord(this.journal);
    this.#launch(this.journal, async () => resources);
  }

  answer(journal: StoredJournal, answer: InputAnswer, resources: TurnResources): void {
    const run = this.#current?.run;
    applyAnswer(journal, answer, run?.heldElicitations);
    if (run) {
      run.toolbox.connections = resources.connections;
      run.wake();
    } else {
      this.#launch(journal, async () => resources);
    }
  }

  /** Carries on a turn that an earlier instance of the object left unfinished. */
  recover(): void {
    const { journal } = this;
    if (!journal?.active || this.#current) return;
    this.#hooks.onActive();
    if (recoverTurn(journal)) this.#launch(journal, (signal) => this.#readResourcesWithRetry(journal, signal));
  }

  /** Stops the turn, and resolves once it has ended. */
  async stop(): Promise<void> {
    const { journal } = this;
    if (!journal || journal.status === "idle") return;
    this.#hooks.onActive();
    journal.turn.ending ??= "stopped";
    if (!this.#current) return endTurn(journal, journal.turn.ending);
    journal.commit();
    this.#current.abort.abort();
    await this.#current.done;
  }

  #launch(journal: StoredJournal, loadResources: (signal: AbortSignal) => Promise<TurnResources>): void {
    this.#hooks.onActive();
    const abort = new AbortController();
    const toolbox = openToolbox(this.#env, this.#store, journal);
    const toolShare = settingsOf(this.#env).TOOL_SEARCH_SHARE;
    const run: Run = {
      journal,
      toolbox,
      model: null,
      toolShare,
      signal: abort.signal,
      heldElicitations: new Map(),
      wake() {},
    };
    const execute = async (): Promise<void> => {
      try {
        const { connections, modelChoices } = await loadResources(abort.signal);
        toolbox.connections = connections;
        run.model = await this.#openModel(journal.turn, modelChoices);
        await runTurn(run);
      } catch (error) {
        if (!abort.signal.aborted) logFailure("A turn failed", error);
        abort.abort();
        endTurn(
          journal,
          journal.turn.ending ?? recoveryFailed("Madang met an internal error and could not go on with the turn."),
        );
      } finally {
        this.#current = undefined;
        toolbox.close();
      }
    };
    this.#current = { run, abort, done: execute() };
  }

  async #openModel(turn: TurnState, modelChoices: TurnResources["modelChoices"]): Promise<Model | null> {
    const choice = modelChoices.find(({ id }) => id === turn.model);
    if (choice) return openModelChoice(this.#env, choice);
    if (turn.model) {
      const message = `The model ${turn.model} is no longer available.`;
      turn.ending ??= {
        code: "model_failed",
        message,
        hint: "Choose another model for this dialogue.",
        retryable: false,
      };
    }
    return null;
  }

  async #readResourcesWithRetry({ key, turn }: StoredJournal, signal: AbortSignal): Promise<TurnResources> {
    const read = (): Promise<TurnResources> => readTurnResources(this.#env, key.userId, turn.servers);
    for (const wait of RESOURCE_RETRY_DELAYS_MS) {
      try {
        return await read();
      } catch {
        await scheduler.wait(wait, { signal });
      }
    }
    return read();
  }

  #journalOptions(): JournalOptions {
    return { store: this.#store, traceDays: settingsOf(this.#env).TRACE_DAYS, onClose: this.#hooks.onClose };
  }
}
