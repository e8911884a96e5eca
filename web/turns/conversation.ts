import type { Answer, NewTurn, TurnEnding } from "../../workers/contract/dialogues.ts";
import type { DialogueRecord } from "../../workers/contract/records.ts";
import { invalidate, isTransient } from "../api/cache.ts";
import { api, apiUrl, hasStatus, request, withJson } from "../api/client.ts";
import { getAll } from "../api/pages.ts";
import { readEvents } from "./events.ts";
import { applyEvent, isRunning, newTurn, type Turn, turnsOf } from "./turn.ts";

export interface ConversationState {
  /** Undefined until the records are read. */
  turns: Turn[] | undefined;
  error: Error | null;
  reconnecting: boolean;
}

/** One dialogue's turns, kept in step with the server across dropped connections. */
export interface Conversation {
  state(): ConversationState;
  /** Reads what is missing, and follows the latest turn if it runs. Does nothing while one is followed. */
  sync(): void;
  /** Shows the turn at once. Resolves when the server has it; if it is refused, takes it back and throws. */
  send(turn: NewTurn, model: string | null): Promise<void>;
  answer(answer: Answer): Promise<void>;
  stop(): Promise<void>;
  /** Stops listening. The turn goes on without us. */
  close(): void;
}

const POST_ATTEMPTS = 3;

function pause(failures: number): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve, Math.min(250 * 2 ** failures, 5000)));
}

/** As the server will store it: what `turn` leaves out is kept from the turn that it replaces. */
function messageOf({ call, text, images }: NewTurn, replaced: Turn | undefined): Turn["message"] {
  if (call) return null;
  const before = replaced?.message;
  if (text === undefined && !images) return before ?? null;
  return {
    text: text ?? before?.text ?? "",
    imageUrls: images?.map(({ mimeType, data }) => `data:${mimeType};base64,${data}`) ?? before?.imageUrls ?? [],
  };
}

export function openConversation(dialogueId: string, onChange: () => void, isNew = false): Conversation {
  const path = `/dialogues/${dialogueId}`;
  let state: ConversationState = { turns: isNew ? [] : undefined, error: null, reconnecting: false };
  let turns = state.turns;
  let lastEventId: string | undefined;
  /** Set while a stream is read or awaited. There is only ever one. */
  let listening: AbortController | undefined;
  /** Settles once the server has, or has refused, the turn sent last. */
  let sending: Promise<unknown> = Promise.resolve();

  function publish(changes: Partial<ConversationState> = {}): void {
    // The list of dialogues shows each one's status and title, which change when a turn pauses or ends.
    const ending = turns?.at(-1)?.ending;
    if (state.turns && ending && ending !== state.turns.at(-1)?.ending) void invalidate("/dialogues");
    state = { turns, error: null, reconnecting: false, ...changes };
    onChange();
  }

  function listen(): AbortSignal {
    listening?.abort();
    listening = new AbortController();
    return listening.signal;
  }

  async function readTurns(signal?: AbortSignal): Promise<Turn[]> {
    const [records, endings] = await Promise.all([
      getAll<DialogueRecord>(`${path}/records`),
      getAll<TurnEnding>(`${path}/turns`),
    ]);
    signal?.throwIfAborted();
    return turnsOf(records, endings);
  }

  /** Makes the turn whose events are about to come the last one. Another tab may have started it. */
  async function turnTo(turnId: string, signal: AbortSignal): Promise<void> {
    if (turns?.at(-1)?.id === turnId) return;
    const stored = await readTurns(signal);
    const at = stored.findIndex(({ id }) => id === turnId);
    turns = at >= 0 ? stored.slice(0, at + 1) : [...stored, newTurn(turnId, null, null)];
  }

  async function consume(response: Response, signal: AbortSignal): Promise<void> {
    for await (const batch of readEvents(response, signal)) {
      for (const { id, event } of batch) {
        if (event.type === "progress" && event.stage === "accepted" && event.turnId) await turnTo(event.turnId, signal);
        const last = turns?.at(-1);
        if (last) turns = turns?.with(-1, applyEvent(last, event));
        lastEventId = id ?? lastEventId;
      }
      publish();
    }
  }

  async function rejoin(signal: AbortSignal): Promise<void> {
    turns ??= await readTurns(signal);
    const headers = lastEventId ? { "last-event-id": lastEventId } : undefined;
    const response = await request(apiUrl(`${path}/events`), { headers, signal });
    if (response.status !== 204) return consume(response, signal);
    if (isRunning(turns.at(-1))) turns = await readTurns(signal);
    publish();
  }

  /** Reads events until the turn ends or pauses, joining it again as often as the connection drops. */
  async function follow(signal: AbortSignal, first?: Response): Promise<void> {
    if (signal.aborted) return first?.body?.cancel();
    for (let attempt = 0; !signal.aborted; attempt++) {
      try {
        await (first && attempt === 0 ? consume(first, signal) : rejoin(signal));
        if (!isRunning(turns?.at(-1))) break;
      } catch (error) {
        if (signal.aborted) return;
        const givenUp = !isTransient(error) || (!turns && attempt > 1);
        publish(givenUp && error instanceof Error ? { error } : { reconnecting: true });
        if (givenUp) break;
      }
      await pause(attempt);
    }
    if (signal.aborted) return;
    listening = undefined;
  }

  /** Shows `expected`, posts, and follows the stream that answers. The request itself is never aborted. */
  async function post(route: string, body: object, expected: Turn[], attempts = 1): Promise<void> {
    const signal = listen();
    const before = turns;
    turns = expected;
    publish();
    for (let attempt = 1; ; attempt++) {
      try {
        void follow(signal, await request(apiUrl(path + route), withJson("POST", body)));
        return;
      } catch (error) {
        if (hasStatus(error, 0) && attempt < attempts) {
          await pause(attempt);
          continue;
        }
        turns = before;
        publish();
        if (!signal.aborted) void follow(listen());
        throw error;
      }
    }
  }

  return {
    state: () => state,
    sync() {
      if (!listening) void follow(listen());
    },
    async send(turn, model) {
      turns ??= await readTurns();
      const id = crypto.randomUUID();
      const kept = turns.filter((old) => old.id !== turn.replaces);
      const message = messageOf(
        turn,
        turns.find((old) => old.id === turn.replaces),
      );
      // The turn's own id makes it safe to post again when no answer came.
      const posted = post("/turns", { ...turn, id }, [...kept, newTurn(id, message, model)], POST_ATTEMPTS);
      sending = posted.catch(() => {});
      await posted;
      void invalidate("/dialogues");
    },
    async answer(answer) {
      const last = turns?.at(-1);
      if (!turns || !last) return;
      await post("/answers", answer, turns.with(-1, { ...last, ending: null }));
      const now = turns.at(-1) ?? last;
      turns = turns.with(-1, { ...now, requests: now.requests.filter(({ id }) => id !== answer.requestId) });
      publish();
    },
    async stop() {
      await sending;
      await api.post(`${path}/stop`);
      this.sync();
    },
    close() {
      listening?.abort();
      listening = undefined;
    },
  };
}
