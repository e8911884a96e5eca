import { DurableObject } from "cloudflare:workers";
import { allowTool } from "../../bindings/toolbox.ts";
import type { Page, PageQuery } from "../../contract/common.ts";
import type { Answer, DialogueStatus, TraceQuery, TurnEnding, TurnSummary } from "../../contract/dialogues.ts";
import type { TraceEntry } from "../../contract/trace.ts";
import { ApiError } from "../../platform/errors.ts";
import { type Reply, reply } from "../../platform/objects.ts";
import { slicePage } from "../../platform/pages.ts";
import { openShelf, type Shelf } from "../../platform/shelf.ts";
import type { DialogueKey } from "../key.ts";
import { checkAnswer } from "../loop/answers.ts";
import { findConnection } from "../loop/ports.ts";
import { readTurn, toRecord, type Undrained } from "../records.ts";
import { fileUrl, openFiles, type StoredFile } from "../store/files.ts";
import { findPastTurn, listEndings, type PastTurn, type StoredJournal } from "../store/journal.ts";
import { readTrace } from "../store/traces.ts";
import { readOutbox, recordsOfTurn } from "../store/transcript.ts";
import { START } from "../stream/event-log.ts";
import { replayedLog } from "../stream/replay.ts";
import { eventResponse } from "../stream/sse.ts";
import { admitTurn, type TurnInput } from "./admission.ts";
import { readEquipment } from "./equipment.ts";
import { Runner } from "./runner.ts";
import { Upkeep } from "./upkeep.ts";

const HEAD_START_MS = { modelRequest: 20, closingEvent: 1 };

/** Where to follow a turn from: its start, or the event with id `after`. */
export interface Place {
  turnId: string;
  after?: string;
}

/**
 * One dialogue's turns, traces and files. `start` checks who owns the dialogue, in the round trip that it makes anyway;
 * for every other method the caller has. A new Worker may call an old object, so these signatures only ever grow.
 */
export class Dialogue extends DurableObject<Env> {
  #shelf: Shelf;
  #runner: Runner;
  #upkeep: Upkeep;

  constructor(ctx: DurableObjectState, env: Env) {
    super(ctx, env);
    [this.#shelf, this.#runner, this.#upkeep] = this.#open();
    this.#runner.recover();
  }

  start(key: DialogueKey, input: TurnInput): Promise<Reply<Place>> {
    return reply(async () => {
      await admitTurn({ env: this.env, shelf: this.#shelf, runner: this.#runner, key }, input);
      this.#upkeep.drainIn(HEAD_START_MS.modelRequest);
      return { turnId: input.id };
    });
  }

  answer(answer: Answer): Promise<Reply<Place>> {
    return reply(async () => {
      const journal = this.#latest();
      const { call, question } = checkAnswer(journal.turn, answer);
      const { userId } = journal.key;
      const equipment = await readEquipment(this.env, userId, journal.turn.servers);
      const connection = findConnection(equipment, call.server);
      if (answer.always && answer.action === "accept" && question.request.kind === "approval" && connection) {
        await allowTool(this.env, userId, connection.serverId, call.tool);
        connection.asks = connection.asks.filter((tool) => tool !== call.tool);
      }
      const after = journal.log.idOf(journal.log.end);
      this.#runner.answer(journal, answer, equipment);
      return { turnId: journal.turn.id, after };
    });
  }

  stop(): Promise<void> {
    return this.#runner.stop();
  }

  /** The event stream. It goes through `fetch`, which pipes a body without JavaScript and passes on a disconnect. */
  override async fetch(request: Request): Promise<Response> {
    const { searchParams } = new URL(request.url);
    const turnId = searchParams.get("turnId");
    const past = turnId === null ? undefined : findPastTurn(this.#shelf, turnId);
    if (past) return eventResponse(replayedLog(past, await this.summary(past.id)), START);
    const log = this.#runner.journal?.log;
    return log ? eventResponse(log, log.cursorOf(searchParams.get("after"))) : new Response(null, { status: 204 });
  }

  /** Waits until a turn that `start` or `answer` named has ended or paused. */
  async summary(turnId: string): Promise<TurnSummary> {
    const journal = this.#latest();
    const last = findPastTurn(this.#shelf, turnId)?.last ?? (await journal.log.closed());
    const kept = recordsOfTurn(this.#shelf, turnId);
    return { last, records: (kept.length > 0 ? kept : await readTurn(this.env, journal.key, turnId)).map(toRecord) };
  }

  status(): DialogueStatus {
    return this.#runner.journal?.status ?? "idle";
  }

  undrained(range: { after: number; limit: number }): Undrained {
    return readOutbox(this.#shelf, { ...range, characters: Number.POSITIVE_INFINITY });
  }

  endings(query: PageQuery): Promise<Reply<Page<TurnEnding>>> {
    return reply(async () => slicePage(listEndings(this.#shelf, this.#runner.journal), query));
  }

  trace(query: TraceQuery): Promise<Reply<Page<TraceEntry>>> {
    return reply(async () => {
      const turn = this.#findTurn(query.turn);
      if (turn) return readTrace(this.#shelf, turn.number, query);
      if (query.turn === undefined) return { items: [], nextCursor: null };
      throw new ApiError("not_found", "turn: This dialogue has no trace of such a turn.");
    });
  }

  file(dialogueId: string, fileId: string): StoredFile | undefined {
    return openFiles(this.#shelf, dialogueId).load(fileUrl(dialogueId, fileId));
  }

  /** Ends the turn and deletes all that the object holds. Its records reach D1 first, in case D1's delete then fails. */
  async empty(): Promise<void> {
    await this.#runner.stop();
    await this.#upkeep.drain();
    this.#shelf.sealed = true;
    // A turn may have begun during the drain.
    await this.#runner.stop();
    await this.ctx.storage.deleteAll();
    [this.#shelf, this.#runner, this.#upkeep] = this.#open();
  }

  override alarm(): Promise<void> {
    return this.#upkeep.onAlarm();
  }

  #open(): [Shelf, Runner, Upkeep] {
    const { env } = this;
    const { storage } = this.ctx;
    const shelf = openShelf(storage.kv);
    const runner = new Runner(env, shelf, {
      onActive: () => upkeep.beat(),
      onClose: () => upkeep.drainIn(HEAD_START_MS.closingEvent),
    });
    const upkeep = new Upkeep({ env, storage, shelf, runner, onOrphaned: () => void this.empty() });
    return [shelf, runner, upkeep];
  }

  #latest(): StoredJournal {
    const { journal } = this.#runner;
    if (journal) return journal;
    throw new ApiError("not_found", "This dialogue has had no turn.");
  }

  #findTurn(turnId: string | undefined): Pick<PastTurn, "number"> | undefined {
    const latest = this.#runner.journal?.turn;
    return turnId === undefined || turnId === latest?.id ? latest : findPastTurn(this.#shelf, turnId);
  }
}
