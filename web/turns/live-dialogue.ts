import type { InputAnswer, NewTurn } from "../../workers/contract/chat/dialogues.ts";
import { givesMessage } from "../../workers/contract/chat/turns.ts";
import { invalidate, isTransient } from "../api/cache.ts";
import { callApi, fetchApi, hasStatus } from "../api/client.ts";
import { getAllPages } from "../api/pagination.ts";
import { readEventBatches } from "./events.ts";
import { applyEvent, createDisplayTurn, type DisplayTurn, isRunning, turnsFromRecords } from "./turn.ts";

export interface LiveDialogueState {
  /** The turns, or undefined until the records have loaded. */
  turns: DisplayTurn[] | undefined;
  error: Error | null;
  reconnecting: boolean;
}

/** One dialogue's turns, kept in sync with the server across dropped connections. */
export interface LiveDialogue {
  state(): LiveDialogueState;
  /** Loads missing turns, and streams the latest one if it is running. It does nothing while a stream is open. */
  sync(): void;
  /** Shows the turn optimistically, and resolves once the server accepts it. On failure it removes it and throws. */
  send(turn: NewTurn, model: string | null): Promise<void>;
  /** Shows a first turn that the server has accepted, and reads its events from `response`. */
  follow(turn: NewTurn & { id: string }, model: string | null, response: Response): void;
  answer(answer: InputAnswer): Promise<void>;
  stop(): Promise<void>;
  /** Closes the event stream. A running turn continues on the server. */
  close(): void;
}

const POST_ATTEMPTS = 3;

function backOff(failures: number): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve, Math.min(250 * 2 ** failures, 5000)));
}

/** Sends a turn until a response arrives. The client chooses the turn's id, which makes that safe. */
export async function postTurn<Answer>(request: () => Promise<Answer>): Promise<Answer> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await request();
    } catch (error) {
      if (!hasStatus(error, 0) || attempt === POST_ATTEMPTS) throw error;
      await backOff(attempt);
    }
  }
}

/** Returns the user's message as the server will store it: what the new turn omits is kept from the one it replaces. */
function predictMessage(turn: NewTurn, replaced: DisplayTurn | undefined): DisplayTurn["message"] {
  const { call, text, images, attachments, prompt } = turn;
  if (call) return null;
  const before = replaced?.message;
  if (!givesMessage(turn)) return before ?? null;
  return {
    text: text ?? before?.text ?? "",
    imageUrls: images?.map(({ mimeType, data }) => `data:${mimeType};base64,${data}`) ?? before?.imageUrls ?? [],
    attachments:
      attachments?.map((each) =>
        "uri" in each ? { name: each.name ?? each.uri, server: each.server } : { name: each.name },
      ) ?? before?.attachments,
    prompt: prompt === undefined ? before?.prompt : prompt ? { ...prompt, messages: [] } : undefined,
    isIncomplete: Boolean(attachments?.length || prompt || before?.isIncomplete),
  };
}

export function openLiveDialogue(dialogueId: string, onChange: () => void, isNew = false): LiveDialogue {
  const params = { id: dialogueId };
  let state: LiveDialogueState = { turns: isNew ? [] : undefined, error: null, reconnecting: false };
  let turns = state.turns;
  let lastEventId: string | undefined;
  /** Aborts the event stream that is being read or awaited, if any. There is never more than one. */
  let streamController: AbortController | undefined;
  /** This promise resolves once the server has accepted or refused the turn that was sent last. */
  let lastSend: Promise<unknown> = Promise.resolve();

  function publish(changes: Partial<LiveDialogueState> = {}): void {
    // The list of dialogues shows each one's status and title, which change when a turn pauses or ends. A call of the
    // turn may also have changed the verdict on a credential.
    const ending = turns?.at(-1)?.ending;
    if (state.turns && ending && ending !== state.turns.at(-1)?.ending) void invalidate("/dialogues", "/toolbox");
    state = { turns, error: null, reconnecting: false, ...changes };
    onChange();
  }

  function replaceStream(): AbortSignal {
    streamController?.abort();
    streamController = new AbortController();
    return streamController.signal;
  }

  async function readTurns(signal?: AbortSignal): Promise<DisplayTurn[]> {
    const [records, endings] = await Promise.all([
      getAllPages("GET /dialogues/{id}/records", { params }),
      getAllPages("GET /dialogues/{id}/turns", { params }),
    ]);
    signal?.throwIfAborted();
    return turnsFromRecords(records, endings);
  }

  /** Makes the turn whose events are about to arrive the last of `turns`. Another tab may have started it. */
  async function switchToTurn(turnId: string, signal: AbortSignal): Promise<void> {
    const shown = turns?.at(-1);
    const known = turns && shown?.id === turnId && !shown.message?.isIncomplete ? turns : await readTurns(signal);
    const index = known.findIndex(({ id }) => id === turnId);
    const turn = known[index] ?? createDisplayTurn(turnId, null, null);
    // Only the model's records name it, and it may have written none yet.
    const model = turn.model ?? (turn.message && (await callApi("GET /dialogues/{id}", { params })).model);
    signal.throwIfAborted();
    turns = [...(index >= 0 ? known.slice(0, index) : known), { ...turn, model }];
  }

  async function applyStream(response: Response, signal: AbortSignal): Promise<void> {
    for await (const batch of readEventBatches(response, signal)) {
      for (const { id, event } of batch) {
        if (event.type === "progress" && event.stage === "accepted" && event.turnId)
          await switchToTurn(event.turnId, signal);
        const last = turns?.at(-1);
        if (last) turns = turns?.with(-1, applyEvent(last, event));
        lastEventId = id ?? lastEventId;
      }
      publish();
    }
  }

  async function reconnect(signal: AbortSignal): Promise<void> {
    turns ??= await readTurns(signal);
    const headers = lastEventId ? { "last-event-id": lastEventId } : undefined;
    const response = await fetchApi("GET /dialogues/{id}/events", { params }, { headers, signal });
    if (response.status !== 204) return applyStream(response, signal);
    if (isRunning(turns.at(-1))) turns = await readTurns(signal);
    publish();
  }

  /** Reads events until the turn ends or pauses, and reconnects whenever the connection drops. */
  async function streamTurn(signal: AbortSignal, firstResponse?: Response): Promise<void> {
    if (signal.aborted) return firstResponse?.body?.cancel();
    for (let attempt = 0; !signal.aborted; attempt++) {
      try {
        await (firstResponse && attempt === 0 ? applyStream(firstResponse, signal) : reconnect(signal));
        if (!isRunning(turns?.at(-1))) break;
      } catch (error) {
        if (signal.aborted) return;
        const fatal = !isTransient(error) || (!turns && attempt > 1);
        publish(fatal && error instanceof Error ? { error } : { reconnecting: true });
        if (fatal) break;
      }
      await backOff(attempt);
    }
    if (signal.aborted) return;
    streamController = undefined;
  }

  /** Shows `optimisticTurns`, sends `request`, and reads its event stream. The POST itself is never aborted. */
  async function post(request: () => Promise<Response>, optimisticTurns: DisplayTurn[]): Promise<void> {
    const signal = replaceStream();
    const before = turns;
    turns = optimisticTurns;
    publish();
    try {
      void streamTurn(signal, await request());
    } catch (error) {
      turns = before;
      publish();
      if (!signal.aborted) void streamTurn(replaceStream());
      throw error;
    }
  }

  return {
    state: () => state,
    sync() {
      if (!streamController) void streamTurn(replaceStream());
    },
    async send(turn, model) {
      turns ??= await readTurns();
      const id = crypto.randomUUID();
      const kept = turns.filter((old) => old.id !== turn.replaces);
      const message = predictMessage(
        turn,
        turns.find((old) => old.id === turn.replaces),
      );
      const request = (): Promise<Response> =>
        postTurn(() => fetchApi("POST /dialogues/{id}/turns", { params, body: { ...turn, id } }));
      const posted = post(request, [...kept, createDisplayTurn(id, message, model)]);
      lastSend = posted.catch(() => {});
      await posted;
      void invalidate("/dialogues");
    },
    follow(turn, model, response) {
      void post(async () => response, [createDisplayTurn(turn.id, predictMessage(turn, undefined), model)]);
    },
    async answer(answer) {
      const last = turns?.at(-1);
      if (!turns || !last) return;
      const request = (): Promise<Response> => fetchApi("POST /dialogues/{id}/answers", { params, body: answer });
      await post(request, turns.with(-1, { ...last, ending: null }));
      const now = turns.at(-1) ?? last;
      turns = turns.with(-1, { ...now, requests: now.requests.filter(({ id }) => id !== answer.requestId) });
      publish();
    },
    async stop() {
      await lastSend;
      await callApi("POST /dialogues/{id}/stop", { params });
      this.sync();
    },
    close() {
      streamController?.abort();
      streamController = undefined;
    },
  };
}
