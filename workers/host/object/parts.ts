import { openModelChoice } from "../../accounts/model-keys/model-choices.ts";
import type { AuditOutbox } from "../../audit/outbox.ts";
import type { Sessions } from "../../mcp/session/sessions.ts";
import { settingsOf } from "../../platform/settings.ts";
import { type JsonStore, openJsonStore } from "../../platform/storage/json-store.ts";
import type { CountedCall } from "../../registry/health/usage.ts";
import { AppRequests } from "../apps/app-requests.ts";
import { TurnRunner } from "../loop/runner.ts";
import { findPastTurn, type PastTurn } from "../store/journal.ts";
import { AlarmScheduler } from "./alarm-scheduler.ts";
import { markStatusChanged } from "./outbox.ts";
import { shareSessions } from "./shared-sessions.ts";
import { openToolbox, readTurnResources } from "./turn-resources.ts";

/** How long a drain waits, so that the first model request or the closing event is sent before it. */
export const DRAIN_DELAY_MS = { modelRequest: 20, closingEvent: 1 };

/** What a dialogue's object is made of. */
export interface DialogueParts {
  env: Env;
  store: JsonStore;
  audit: AuditOutbox;
  runner: TurnRunner;
  alarms: AlarmScheduler;
  apps: AppRequests;
  openSessions: () => Sessions;
}

/** Connects the loop's ports to Cloudflare's bindings. `onOrphaned` is called if the dialogue turns out to be deleted. */
export function createParts(
  env: Env,
  storage: DurableObjectStorage,
  audit: AuditOutbox,
  onOrphaned: () => void,
): DialogueParts {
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
    onOrphaned,
  });
  const apps = new AppRequests({
    env,
    store,
    audit,
    traceDays: TRACE_DAYS,
    openSessions,
    findTurnNumber: (turnId) => findTurn({ store, runner }, turnId)?.number,
    onTrace: () => void alarms.scheduleReport(),
  });
  return { env, store, audit, runner, alarms, apps, openSessions };
}

/** Finds a turn by its id, or the latest one without. */
export function findTurn(
  { store, runner }: Pick<DialogueParts, "store" | "runner">,
  turnId: string | undefined,
): Pick<PastTurn, "number"> | undefined {
  const latest = runner.journal?.turn;
  return turnId === undefined || turnId === latest?.id ? latest : findPastTurn(store, turnId);
}
