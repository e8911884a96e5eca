import { openChoice } from "../../accounts/model-choices.ts";
import type { Answer } from "../../contract/dialogues.ts";
import type { Model } from "../../models/types.ts";
import { logFailure } from "../../platform/errors.ts";
import { settingsOf } from "../../platform/settings.ts";
import type { Shelf } from "../../platform/shelf.ts";
import type { DialogueKey } from "../key.ts";
import { applyAnswer } from "../loop/answers.ts";
import { endTurn } from "../loop/closing.ts";
import { runTurn } from "../loop/loop.ts";
import type { Run } from "../loop/ports.ts";
import { recoverTurn, recoveryFailed } from "../loop/recovery.ts";
import type { Turn } from "../loop/turn.ts";
import { beginJournal, type JournalOptions, loadJournal, type StoredJournal } from "../store/journal.ts";
import { type Equipment, openToolbox, readEquipment } from "./equipment.ts";

export interface RunnerHooks {
  /** A turn is about to change: something must wake the object if it dies before that has reached D1. */
  onActive: () => void;
  onClose: () => void;
}

/** The pauses between tries at reading a recovered turn's equipment from D1: about ten minutes in all. */
const EQUIPMENT_WAITS_MS = Array.from({ length: 26 }, (_, tries) => Math.min(500 * 2 ** tries, 30_000));

/** Holds a dialogue's latest turn, and sees to it that the turn has exactly one run while it needs one. */
export class Runner {
  journal: StoredJournal | undefined;
  readonly #env: Env;
  readonly #shelf: Shelf;
  readonly #hooks: RunnerHooks;
  #current: { run: Run; abort: AbortController; done: Promise<void> } | undefined;

  constructor(env: Env, shelf: Shelf, hooks: RunnerHooks) {
    this.#env = env;
    this.#shelf = shelf;
    this.#hooks = hooks;
    this.journal = loadJournal(this.#journalOptions());
  }

  /** `open` stores the turn's first record. Nothing here awaits, so no other request can claim the dialogue meanwhile. */
  begin(key: DialogueKey, turn: Turn, equipment: Equipment, open: (journal: StoredJournal) => void): void {
    this.journal = beginJournal(this.#journalOptions(), key, turn, this.journal);
    open(this.journal);
    this.#launch(this.journal, async () => equipment);
  }

  answer(journal: StoredJournal, answer: Answer, equipment: Equipment): void {
    const run = this.#current?.run;
    applyAnswer(journal, answer, run?.held);
    if (run) {
      run.toolbox.connections = equipment.connections;
      run.wake();
    } else {
      this.#launch(journal, async () => equipment);
    }
  }

  /** Carries on a turn that an earlier instance of the object left unfinished. */
  recover(): void {
    const { journal } = this;
    if (!journal?.active || this.#current) return;
    this.#hooks.onActive();
    if (recoverTurn(journal)) this.#launch(journal, (signal) => this.#awaitEquipment(journal, signal));
  }

  /** Resolves once the turn has ended. */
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

  #launch(journal: StoredJournal, equip: (signal: AbortSignal) => Promise<Equipment>): void {
    this.#hooks.onActive();
    const abort = new AbortController();
    const toolbox = openToolbox(this.#env, this.#shelf, journal);
    const toolShare = settingsOf(this.#env).TOOL_SEARCH_SHARE;
    const run: Run = { journal, toolbox, model: null, toolShare, signal: abort.signal, held: new Map(), wake() {} };
    const drive = async (): Promise<void> => {
      try {
        const { connections, choices } = await equip(abort.signal);
        toolbox.connections = connections;
        run.model = await this.#openModel(journal.turn, choices);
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
    this.#current = { run, abort, done: drive() };
  }

  async #openModel(turn: Turn, choices: Equipment["choices"]): Promise<Model | null> {
    const choice = choices.find(({ id }) => id === turn.model);
    if (choice) return openChoice(this.#env, choice);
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

  async #awaitEquipment({ key, turn }: StoredJournal, signal: AbortSignal): Promise<Equipment> {
    const read = (): Promise<Equipment> => readEquipment(this.#env, key.userId, turn.servers);
    for (const wait of EQUIPMENT_WAITS_MS) {
      try {
        return await read();
      } catch {
        await scheduler.wait(wait, { signal });
      }
    }
    return read();
  }

  #journalOptions(): JournalOptions {
    return { shelf: this.#shelf, traceDays: settingsOf(this.#env).TRACE_DAYS, onClose: this.#hooks.onClose };
  }
}
