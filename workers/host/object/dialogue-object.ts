import { DurableObject } from "cloudflare:workers";
import { type Actor, inBrowser } from "../../audit/entries.ts";
import { AuditOutbox } from "../../audit/outbox.ts";
import { requireConnection } from "../../bindings/connections.ts";
import { allowTool } from "../../bindings/toolbox/changes.ts";
import type { StoreEntry, StorePage } from "../../contract/backup/steps.ts";
import type { AppCall, AppContext, AppEvent, AppRead } from "../../contract/chat/app-requests.ts";
import type {
  Dialogue,
  DialogueStatus,
  InputAnswer,
  TraceQuery,
  TurnEnding,
  TurnSummary,
} from "../../contract/chat/dialogues.ts";
import type { TraceEntry } from "../../contract/chat/trace.ts";
import type { JsonObject, Page, PageQuery } from "../../contract/common.ts";
import type { ToolResult } from "../../contract/protocol/mcp.ts";
import type { ReadResourceResult, ResourceRef } from "../../contract/protocol/resources.ts";
import { apiError } from "../../platform/errors.ts";
import { slicePage } from "../../platform/pagination.ts";
import { settingsOf } from "../../platform/settings.ts";
import type { ReadPosition } from "../../platform/storage/backed-up-store.ts";
import { runQuery } from "../../platform/storage/queries.ts";
import {
  type ObjectStub,
  packNumbers,
  type RpcResult,
  retryOnRestart,
  toRpcResult,
  unpackNumbers,
} from "../../platform/storage/rpc.ts";
import type { ObjectReport } from "../../quotas/objects.ts";
import type { AppKey } from "../apps/app-requests.ts";
import type { DialogueKey } from "../database/dialogue-key.ts";
import { dialogueWithToolboxQuery } from "../database/dialogues.ts";
import { readTurnRecords, toApiRecord } from "../database/records.ts";
import { checkAnswer } from "../loop/answers.ts";
import { findConnection } from "../loop/run.ts";
import { copyFilesForShare, fileUrl, openFiles, removeFilesOfShare, type StoredFile } from "../store/files.ts";
import { findPastTurn, type Journal, listEndings } from "../store/journal.ts";
import { readTrace } from "../store/traces.ts";
import { isOutboxEmpty, type OutboxPage, readOutbox, recordsOfTurn } from "../store/transcript.ts";
import { rebuildEventLog, START_CURSOR } from "../stream/event-log.ts";
import { afterHeadStart, eventResponse } from "../stream/sse.ts";
import { backUpDialogue, restoreDialogue } from "./backup.ts";
import { openMessageSources } from "./message-sources.ts";
import { createParts, type DialogueParts, DRAIN_DELAY_MS, findTurn } from "./parts.ts";
import { type Preparation, prepareSessions } from "./prepare.ts";
import { describeObject } from "./size-report.ts";
import { startDialogue, startTurn, type TurnInput } from "./start-turn.ts";
import { readTurnResources } from "./turn-resources.ts";

/** Where to follow a turn's events from: its start, or after the event with the id `after`. */
export interface TurnPosition {
  turnId: string;
  after?: string;
}

/**
 * Holds one dialogue's turns, traces and files. `start` checks who owns the dialogue, in the D1 round trip that it
 * makes anyway. For every other method, the caller must have checked. A new Worker may call an old object during a
 * deployment, so these signatures may only be extended.
 */
export class DialogueObject extends DurableObject<Env> {
  readonly #audit = new AuditOutbox(this.env, this.ctx.storage);
  /** These are made anew whenever all of the storage is replaced. */
  #parts: DialogueParts;

  constructor(ctx: DurableObjectState, env: Env) {
    super(ctx, env);
    this.#parts = this.#createParts();
    this.#parts.runner.recover();
  }

  /** With `newDialogue`, this also makes the dialogue. */
  start(
    key: DialogueKey,
    input: TurnInput,
    newDialogue?: Dialogue,
    actor = inBrowser(key.userId),
  ): Promise<RpcResult<TurnPosition>> {
    return toRpcResult(async () => {
      const context = { ...this.#parts, key, actor };
      const turn = unpackNumbers(input);
      await (newDialogue ? startDialogue(context, newDialogue, turn) : startTurn(context, turn));
      this.#parts.alarms.drainIn(DRAIN_DELAY_MS.modelRequest);
      const { journal } = context.runner;
      if (journal) await afterHeadStart(journal.log);
      return { turnId: input.id };
    });
  }

  async prepare(preparation: Preparation): Promise<void> {
    await this.#parts.alarms.expirePreparation();
    await prepareSessions(this.env, this.#parts.openSessions, preparation);
  }

  answer(packed: InputAnswer, actor?: Actor): Promise<RpcResult<TurnPosition>> {
    return toRpcResult(async () => {
      const answer = unpackNumbers(packed);
      const journal = this.#requireJournal();
      const { call, question } = checkAnswer(journal.turn, answer);
      const resources = await readTurnResources(this.env, journal);
      const connection = findConnection(resources, call.server);
      if (answer.always && answer.action === "accept" && question.request.kind === "approval" && connection) {
        await allowTool(this.env, actor ?? inBrowser(journal.key.userId), connection, call.tool);
        connection.asks = connection.asks.filter((tool) => tool !== call.tool);
      }
      const after = journal.log.idOf(journal.log.end);
      this.#parts.runner.answer(journal, answer, resources);
      this.#parts.alarms.drainIn(DRAIN_DELAY_MS.modelRequest);
      return { turnId: journal.turn.id, after };
    });
  }

  stop(): Promise<void> {
    return this.#parts.runner.stop();
  }

  callFromApp(key: AppKey, call: AppCall, actor = inBrowser(key.userId)): Promise<RpcResult<ToolResult>> {
    return toRpcResult(() => this.#parts.apps.call(key, actor, unpackNumbers(call)));
  }

  readFromApp(key: AppKey, read: AppRead): Promise<RpcResult<JsonObject>> {
    return toRpcResult(() => this.#parts.apps.read(key, read));
  }

  setAppContext(key: AppKey, context: AppContext): Promise<RpcResult<{ text: string }>> {
    return toRpcResult(() => this.#parts.apps.setContext(key, unpackNumbers(context)));
  }

  reportFromApp(key: AppKey, event: AppEvent): Promise<RpcResult<null>> {
    return toRpcResult(() => this.#parts.apps.report(key, unpackNumbers(event)));
  }

  /** Serves the event stream. It uses `fetch`, which pipes a body without JavaScript and passes on a disconnect. */
  override async fetch(request: Request): Promise<Response> {
    const { searchParams } = new URL(request.url);
    const turnId = searchParams.get("turnId");
    const past = turnId === null ? undefined : findPastTurn(this.#parts.store, turnId);
    if (past) {
      const { dialogueId } = this.#requireJournal().key;
      return eventResponse(rebuildEventLog({ ...past, dialogueId }, await this.#summarize(past.id)), START_CURSOR);
    }
    const log = this.#parts.runner.journal?.log;
    return log ? eventResponse(log, log.cursorOf(searchParams.get("after"))) : new Response(null, { status: 204 });
  }

  /** Waits until a turn that `start` or `answer` named has ended or paused. */
  async summary(turnId: string): Promise<TurnSummary> {
    return packNumbers(await this.#summarize(turnId));
  }

  async #summarize(turnId: string): Promise<TurnSummary> {
    const journal = this.#requireJournal();
    const last = findPastTurn(this.#parts.store, turnId)?.last ?? (await journal.log.closed());
    const kept = recordsOfTurn(this.#parts.store, turnId);
    return {
      last,
      records: (kept.length > 0 ? kept : await readTurnRecords(this.env, journal.key, turnId)).map(toApiRecord),
    };
  }

  status(): DialogueStatus {
    return this.#parts.runner.journal?.status ?? "idle";
  }

  undrained(range: { after: number; limit: number; characters?: number }): OutboxPage {
    return packNumbers(readOutbox(this.#parts.store, { characters: Number.POSITIVE_INFINITY, ...range }));
  }

  endings(query: PageQuery): Promise<RpcResult<Page<TurnEnding>>> {
    return toRpcResult(async () => slicePage(listEndings(this.#parts.store, this.#parts.runner.journal), query));
  }

  trace(query: TraceQuery): Promise<RpcResult<Page<TraceEntry>>> {
    return toRpcResult(async () => {
      const turn = findTurn(this.#parts, query.turn);
      if (turn) return readTrace(this.#parts.store, turn.number, query);
      if (query.turn === undefined) return { items: [], nextCursor: null };
      throw apiError("trace_not_found");
    });
  }

  readResource(key: DialogueKey, resource: ResourceRef): Promise<RpcResult<ReadResourceResult>> {
    return toRpcResult(async () => {
      const { toolbox } = await runQuery(dialogueWithToolboxQuery(this.env, key));
      const connection = await requireConnection(this.env, toolbox, resource.server);
      return openMessageSources(this.env, this.#parts.openSessions, [connection]).readResource(resource);
    });
  }

  file(dialogueId: string, fileId: string): StoredFile | undefined {
    return openFiles(this.#parts.store, dialogueId).load(fileUrl(dialogueId, fileId));
  }

  /** Copies the newest records to D1 now, and says whether all of them have arrived. */
  async drain(): Promise<boolean> {
    await this.#parts.alarms.drain();
    return isOutboxEmpty(this.#parts.store);
  }

  async copyFilesForShare(shareId: string, fileIds: string[]): Promise<void> {
    copyFilesForShare(this.#parts.store, shareId, fileIds);
    await this.#reportSize();
  }

  async removeFilesOfShare(shareId: string): Promise<void> {
    removeFilesOfShare(this.#parts.store, shareId);
    await this.#reportSize();
  }

  measure(): ObjectReport {
    return describeObject(this.ctx.storage, this.#parts.store, this.#parts.runner.journal);
  }

  async #reportSize(): Promise<void> {
    await this.#parts.alarms.scheduleReport();
    await this.#parts.alarms.drain();
  }

  backUp(position: ReadPosition): StorePage {
    return backUpDialogue(this.ctx.storage.kv, this.#parts.store, position);
  }

  async restore(entries: StoreEntry[]): Promise<void> {
    await restoreDialogue({ ...this.#parts, kv: this.ctx.storage.kv }, entries);
    this.#parts = this.#createParts();
    await this.#reportSize();
  }

  /** Ends the turn and deletes all that the object holds. Its records reach D1 first, in case D1's delete then fails. */
  async empty(): Promise<void> {
    await this.#parts.runner.stop();
    await this.#parts.alarms.drain();
    this.#parts.store.writesDisabled = true;
    this.#parts.apps.stop();
    // A turn may have begun during the drain.
    await this.#parts.runner.stop();
    await this.#audit.emptyObject();
    this.#parts = this.#createParts();
  }

  override alarm(): Promise<void> {
    return this.#parts.alarms.onAlarm();
  }

  #createParts(): DialogueParts {
    return createParts(this.env, this.ctx.storage, this.#audit, () => void this.empty());
  }

  #requireJournal(): Journal {
    const { journal } = this.#parts.runner;
    if (journal) return journal;
    throw apiError("no_turn_yet");
  }
}

/** Calls a dialogue's object. `call` must be safe to repeat. */
export function withDialogueObject<Result>(
  env: Env,
  dialogueId: string,
  call: (object: ObjectStub<DialogueObject>) => Promise<Result>,
): Promise<Result> {
  return retryOnRestart(() => call(dialogueObject(env, dialogueId)));
}

export function dialogueObject(env: Env, dialogueId: string): ObjectStub<DialogueObject> {
  return env.DIALOGUE.getByName(dialogueId, { locationHint: settingsOf(env).LOCATION_HINT });
}
