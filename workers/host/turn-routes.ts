import type { Context } from "hono";
import { Answer, Dialogue, NewTurn, TurnSummary } from "../contract/dialogues.ts";
import { LIMITS } from "../contract/limits.ts";
import { type ApiEnv, createApi, serve } from "../platform/api.ts";
import { bodyTooLarge } from "../platform/body.ts";
import { byteLength } from "../platform/bytes.ts";
import { ApiError } from "../platform/errors.ts";
import { unwrap } from "../platform/objects.ts";
import { findDialogue } from "./dialogues.ts";
import { keyOf } from "./key.ts";
import type { Place } from "./object/dialogue-object.ts";
import { withObject } from "./object/stub.ts";
import { withLiveStatus } from "./reading.ts";

const EVENT_STREAM = "text/event-stream";

export const turnRoutes = createApi();

serve(
  turnRoutes,
  {
    method: "post",
    path: "/dialogues/{id}/turns",
    summary: "Send a message, or call a tool by hand, and follow the turn",
    access: "user",
    rate: "turns",
    body: NewTurn,
    bodyLimit: LIMITS.turnBodyBytes,
    response: TurnSummary,
    produces: [EVENT_STREAM],
  },
  async (input) => {
    const { c, env, params, body } = input;
    checkSize(body, Number(c.req.header("content-length") ?? 0));
    const turn = { ...body, id: body.id ?? crypto.randomUUID() };
    return follow(c, params.id, unwrap(await withObject(env, params.id, (object) => object.start(keyOf(input), turn))));
  },
);

serve(
  turnRoutes,
  {
    method: "post",
    path: "/dialogues/{id}/answers",
    summary: "Answer one request of a turn, and follow the turn from there",
    access: "user",
    body: Answer,
    response: TurnSummary,
    produces: [EVENT_STREAM],
  },
  async (input) => {
    const { id } = await findDialogue(input.env, keyOf(input));
    return follow(input.c, id, unwrap(await withObject(input.env, id, (object) => object.answer(input.body))));
  },
);

serve(
  turnRoutes,
  {
    method: "get",
    path: "/dialogues/{id}/events",
    summary: "Follow the latest turn, from its start or after Last-Event-ID",
    access: "user",
    produces: [EVENT_STREAM],
  },
  async (input) => {
    const { id } = await findDialogue(input.env, keyOf(input));
    return stream(input.env, id, { after: input.c.req.header("last-event-id") });
  },
);

serve(
  turnRoutes,
  { method: "post", path: "/dialogues/{id}/stop", summary: "Stop the turn", access: "user", response: Dialogue },
  async (input) => {
    const dialogue = await findDialogue(input.env, keyOf(input));
    await withObject(input.env, dialogue.id, (object) => object.stop());
    return withLiveStatus(input.env, dialogue);
  },
);

function checkSize(turn: NewTurn, contentLength: number): void {
  const { text = "" } = turn;
  if (text.length > LIMITS.messageCharacters && countCharacters(text) > LIMITS.messageCharacters) {
    throw new ApiError(
      "too_large",
      `text: Over the limit of ${LIMITS.messageCharacters.toLocaleString("en")} characters.`,
    );
  }
  if (turn.images?.length) return;
  // What is stored can be larger than what was sent: JSON writes 1e20 out in 21 digits.
  if (Math.max(contentLength, byteLength(JSON.stringify(turn))) > LIMITS.bodyBytes)
    throw bodyTooLarge(LIMITS.bodyBytes);
}

function countCharacters(text: string): number {
  return text.replace(/[\udc00-\udfff]/g, "").length;
}

function follow(c: Context<ApiEnv>, dialogueId: string, place: Place): Promise<TurnSummary | Response> {
  const accept = c.req.header("accept") ?? "";
  return accept.includes("application/json") && !accept.includes(EVENT_STREAM)
    ? withObject(c.env, dialogueId, (object) => object.summary(place.turnId))
    : stream(c.env, dialogueId, place);
}

function stream(env: Env, dialogueId: string, { turnId, after }: Partial<Place>): Promise<Response> {
  const query = new URLSearchParams({ ...(turnId && { turnId }), ...(after && { after }) });
  return withObject(env, dialogueId, (object) => object.fetch(new Request(`https://dialogue/events?${query}`)));
}
