import { DurableObject } from "cloudflare:workers";
import { openModelChoice } from "../../accounts/model-keys/model-choices.ts";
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
import type { Sessions } from "../../mcp/session/sessions.ts";
import { apiError } from "../../platform/errors.ts";
import { slicePage } from "../../platform/pagination.ts";
import { settingsOf } from "../../platform/settings.ts";
import type { ReadPosition } from "../../platform/storage/backed-up-store.ts";
import { type JsonStore, openJsonStore } from "../../platform/storage/json-store.ts";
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
import type { CountedCall } from "../../registry/health/usage.ts";
import { type AppKey, AppRequests } from "../apps/app-requests.ts";
import type { DialogueKey } from "../database/dialogue-key.ts";
import { dialogueWithToolboxQuery } from "../database/dialogues.ts";
import { readTurnRecords, toApiRecord } from "../database/records.ts";
import { checkAnswer } from "../loop/answers.ts";
import { findConnection } from "../loop/run.ts";
import { TurnRunner } from "../loop/runner.ts";
import { copyFilesForShare, fileUrl, openFiles, removeFilesOfShare, type StoredFile } from "../store/files.ts";
import { findPastTurn, type Journal, listEndings, type PastTurn } from "../store/journal.ts";
import { readTrace } from "../store/traces.ts";
import { isOutboxEmpty, type OutboxPage, readOutbox, recordsOfTurn } from "../store/transcript.ts";
import { rebuildEventLog, START_CURSOR } from "../stream/event-log.ts";
import { eventResponse, HEAD_START_MS } from "../stream/sse.ts";
import { AlarmScheduler } from "./alarm-scheduler.ts";
import { backUpDialogue, restoreDialogue } from "./backup.ts";
import { openMessageSources } from "./message-sources.ts";
import { markStatusChanged } from "./outbox.ts";
import { type Preparation, prepareSessions } from "./prepare.ts";
import { shareSessions } from "./shared-sessions.ts";
import { describeObject } from "./size-report.ts";
import { startDialogue, startTurn, type TurnInput } from "./start-turn.ts";
import { openToolbox, readTurnResources } from "./turn-resources.ts";

/** How long a drain waits, so that the first model request or the closing event is sent before it. */
const DRAIN_DELAY_MS = { modelRequest: 20, closingEvent: 1 };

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
  #store: JsonStore;
  #runner: TurnRunner;
  #alarms: AlarmScheduler;
  #apps: AppRequests;
  #openSessions: () => Sessions;

  constructor(ctx: DurableObjectState, env: Env) {
    super(ctx, env);
    [this.#store, this.#runner, this.#alarms, this.#apps, this.#openSessions] = this.#createParts();
    this.#runner.recover();
  }

  /** With `newDialogue`, this also makes the dialogue. */
  start(
    key: DialogueKey,
    input: TurnInput,
    newDialogue?: Dialogue,
    actor = inBrowser(key.userId),
  ): Promise<RpcResult<TurnPosition>> {
    return toRpcResult(async () => {
      const context = {
        env: this.env,
        store: this.#store,
        runner: this.#runner,
        openSessions: this.#openSessions,
        key,
        actor,
        audit: this.#audit,
      };
      const turn = unpackNumbers(input);
      await (newDialogue ? startDialogue(context, newDialogue, turn) : startTurn(context, turn));
      this.#alarms.drainIn(DRAIN_DELAY_MS.modelRequest);
      await scheduler.wait(HEAD_START_MS);
      return { turnId: input.id };
    });
  }

  async prepare(preparation: Preparation): Promise<void> {
    await this.#alarms.expirePreparation();
    await prepareSessions(this.env, this.#openSessions, preparation);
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
      this.#runner.answer(journal, answer, resources);
      this.#alarms.drainIn(DRAIN_DELAY_MS.modelRequest);
      return { turnId: journal.turn.id, after };
    });
  }

  stop(): Promise<void> {
    return this.#runner.stop();
  }

  callFromApp(key: AppKey, call: AppCall, actor = inBrowser(key.userId)): Promise<RpcResult<ToolResult>> {
    return toRpcResult(() => this.#apps.call(key, actor, unpackNumbers(call)));
  }

  readFromApp(key: AppKey, read: AppRead): Promise<RpcResult<JsonObject>> {
    return toRpcResult(() => this.#apps.read(key, read));
  }

  setAppContext(key: AppKey, context: AppContext): Promise<RpcResult<{ text: string }>> {
    return toRpcResult(() => this.#apps.setContext(key, unpackNumbers(context)));
  }

  reportFromApp(key: AppKey, event: AppEvent): Promise<RpcResult<null>> {
    return toRpcResult(() => this.#apps.report(key, unpackNumbers(event)));
  }

  /** Serves the event stream. It uses `fetch`, which pipes a body without JavaScript and passes on a disconnect. */
  override async fetch(request: Request): Promise<Response> {
    const { searchParams } = new URL(request.url);
    const turnId = searchParams.get("turnId");
    const past = turnId === null ? undefined : findPastTurn(this.#store, turnId);
    if (past) {
      const { dialogueId } = this.#requireJournal().key;
      return eventResponse(rebuildEventLog({ ...past, dialogueId }, await this.#summarize(past.id)), START_CURSOR);
    }
    const log = this.#runner.journal?.log;
    return log ? eventResponse(log, log.cursorOf(searchParams.get("after"))) : new Response(null, { status: 204 });
  }

  /** Waits until a turn that `start` or `answer` named has ended or paused. */
  async summary(turnId: string): Promise<TurnSummary> {
    return packNumbers(await this.#summarize(turnId));
  }

  async #summarize(turnId: string): Promise<TurnSummary> {
    const journal = this.#requireJournal();
    const last = findPastTurn(this.#store, turnId)?.last ?? (await journal.log.closed());
    const kept = recordsOfTurn(this.#store, turnId);
    return {
      last,
      records: (kept.length > 0 ? kept : await readTurnRecords(this.env, journal.key, turnId)).map(toApiRecord),
    };
  }

  status(): DialogueStatus {
    return this.#runner.journal?.status ?? "idle";
  }

  undrained(range: { after: number; limit: number; characters?: number }): OutboxPage {
    return packNumbers(readOutbox(this.#store, { characters: Number.POSITIVE_INFINITY, ...range }));
  }

  endings(query: PageQuery): Promise<RpcResult<Page<TurnEnding>>> {
    return toRpcResult(async () => slicePage(listEndings(this.#store, this.#runner.journal), query));
  }

  trace(query: TraceQuery): Promise<RpcResult<Page<TraceEntry>>> {
    return toRpcResult(async () => {
      const turn = this.#findTurn(query.turn);
      if (turn) return readTrace(this.#store, turn.number, query);
      if (query.turn === undefined) return { items: [], nextCursor: null };
      throw apiError("trace_not_found");
    });
  }

  readResource(key: DialogueKey, resource: ResourceRef): Promise<RpcResult<ReadResourceResult>> {
    return toRpcResult(async () => {
      const { toolbox } = await runQuery(dialogueWithToolboxQuery(this.env, key));
      const connection = await requireConnection(this.env, toolbox, resource.server);
      return openMessageSources(this.env, this.#openSessions, [connection]).readResource(resource);
    });
  }

  file(dialogueId: string, fileId: string): StoredFile | undefined {
    return openFiles(this.#store, dialogueId).load(fileUrl(dialogueId, fileId));
  }

  /** Copies the newest records to D1 now, and says whether all of them have arrived. */
  async drain(): Promise<boolean> {
    await this.#alarms.drain();
    return isOutboxEmpty(this.#store);
  }

  async copyFilesForShare(shareId: string, fileIds: string[]): Promise<void> {
    copyFilesForShare(this.#store, shareId, fileIds);
    await this.#reportSize();
  }

  async removeFilesOfShare(shareId: string): Promise<void> {
    removeFilesOfShare(this.#store, shareId);
    await this.#reportSize();
  }

  measure(): ObjectReport {
    return describeObject(this.ctx.storage, this.#store, this.#runner.journal);
  }

  async #reportSize(): Promise<void> {
    await this.#alarms.scheduleReport();
    await this.#alarms.drain();
  }

  backUp(position: ReadPosition): StorePage {
    return backUpDialogue(this.ctx.storage.kv, this.#store, position);
  }

  async restore(entries: StoreEntry[]): Promise<void> {
    await restoreDialogue({ env: this.env, kv: this.ctx.storage.kv, store: this.#store, audit: this.#audit }, entries);
    [this.#store, this.#runner, this.#alarms, this.#apps, this.#openSessions] = this.#createParts();
    await this.#reportSize();
  }

  /** Ends the turn and deletes all that the object holds. Its records reach D1 first, in case D1's delete then fails. */
  async empty(): Promise<void> {
    await this.#runner.stop();
    await this.#alarms.drain();
    this.#store.writesDisabled = true;
    this.#apps.stop();
    // A turn may have begun during the drain.
    await this.#runner.stop();
    await this.#audit.emptyObject();
    [this.#store, this.#runner, this.#alarms, this.#apps, this.#openSessions] = this.#createParts();
  }

  override alarm(): Promise<void> {
    return this.#alarms.onAlarm();
  }

  #createParts(): [JsonStore, TurnRunner, AlarmScheduler, AppRequests, () => Sessions] {
    const { env } = this;
    const { storage } = this.ctx;
    const audit = this.#audit;
    const store = openJsonStore(storage.kv);
    const { TRACE_DAYS, TOOL_SEARCH_SHARE } = settingsOf(env);
    const openSessions = shareSessions(store);
    const counts: CountedCall[] = [];
    const runner = new TurnRunner({
      store,
      traceDays: TRACE_DAYS,
      toolShare: TOOL_SEARCH_SHARE,
      readResources: (journal) => readTurnResources(env, journal),
      openModel: (choice) => openModelChoice(env, choice),
      openToolbox: (journal, connections) =>
        openToolbox(env, journal, connections, { sessions: openSessions(), onCount: (call) => counts.push(call) }),
      onActive: () => alarms.scheduleHeartbeat(),
      onSleep() {
        alarms.schedulePoll();
        alarms.drainIn(DRAIN_DELAY_MS.modelRequest);
      },
      onAuditEntry: (entry) => audit.keep(entry),
      onClose() {
        markStatusChanged(store);
        alarms.drainIn(DRAIN_DELAY_MS.closingEvent);
      },
    });
    const alarms = new AlarmScheduler({
      env,
      storage,
      store,
      runner,
      audit,
      counts,
      onOrphaned: () => void this.empty(),
    });
    const apps = new AppRequests({
      env,
      store,
      audit,
      traceDays: TRACE_DAYS,
      openSessions,
      findTurnNumber: (turnId) => this.#findTurn(turnId)?.number,
      onTrace: () => void alarms.scheduleReport(),
    });
    return [store, runner, alarms, apps, openSessions];
  }

  #requireJournal(): Journal {
    const { journal } = this.#runner;
    if (journal) return journal;
    throw apiError("no_turn_yet");
  }

  #findTurn(turnId: string | undefined): Pick<PastTurn, "number"> | undefined {
    const latest = this.#runner.journal?.turn;
    return turnId === undefined || turnId === latest?.id ? latest : findPastTurn(this.#store, turnId);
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
