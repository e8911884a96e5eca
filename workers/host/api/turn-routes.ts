import type { Context } from "hono";
import { type ApiEnv, createApi, defineRoute } from "../../api/define-route.ts";
import type { NewTurn, TurnSummary } from "../../contract/dialogues.ts";
import { LIMITS } from "../../contract/limits.ts";
import { withDoubles } from "../../contract/numbers.ts";
import { EVENT_STREAM } from "../../contract/routes/dialogues.ts";
import { API_ROUTES } from "../../contract/routes/index.ts";
import { bodyTooLargeError } from "../../platform/body.ts";
import { byteLength } from "../../platform/bytes.ts";
import { apiError } from "../../platform/errors.ts";
import { packNumbers, unwrapRpcResult } from "../../platform/storage/rpc.ts";
import { dialogueKeyOf } from "../database/dialogue-key.ts";
import { findDialogue } from "../database/dialogues.ts";
import { type TurnPosition, withDialogueObject } from "../object/dialogue-object.ts";
import { withLiveStatus } from "./live-reads.ts";

export const turnRoutes = createApi(API_ROUTES);

defineRoute(turnRoutes, "POST /dialogues/{id}/turns", async (input) => {
  const { c, env, params, body } = input;
  checkSize(body, input.bodyBytes);
  const turn = packNumbers({ ...body, id: body.id ?? crypto.randomUUID() });
  return followTurn(
    c,
    params.id,
    unwrapRpcResult(await withDialogueObject(env, params.id, (object) => object.start(dialogueKeyOf(input), turn))),
  );
});

defineRoute(turnRoutes, "POST /dialogues/{id}/answers", async (input) => {
  const { id } = await findDialogue(input.env, dialogueKeyOf(input));
  return followTurn(
    input.c,
    id,
    unwrapRpcResult(await withDialogueObject(input.env, id, (object) => object.answer(packNumbers(input.body)))),
  );
});

defineRoute(turnRoutes, "GET /dialogues/{id}/events", async (input) => {
  const { id } = await findDialogue(input.env, dialogueKeyOf(input));
  return streamEvents(input.env, id, { after: input.c.req.header("last-event-id") });
});

defineRoute(turnRoutes, "POST /dialogues/{id}/stop", async (input) => {
  const dialogue = await findDialogue(input.env, dialogueKeyOf(input));
  await withDialogueObject(input.env, dialogue.id, (object) => object.stop());
  return withLiveStatus(input.env, dialogue);
});

function checkSize(turn: NewTurn, sentBytes: number): void {
  const { text = "" } = turn;
  if (text.length > LIMITS.messageCharacters && countCharacters(text) > LIMITS.messageCharacters) {
    throw apiError("message_too_long", { limit: LIMITS.messageCharacters.toLocaleString("en") });
  }
  if (turn.images?.length || turn.attachments?.some((attachment) => "data" in attachment)) return;
  // An object of an earlier release stores doubles, which can be longer than what was sent: 1e20 takes 21 digits.
  if (Math.max(sentBytes, byteLength(JSON.stringify(withDoubles(turn)))) > LIMITS.bodyBytes)
    throw bodyTooLargeError(LIMITS.bodyBytes);
}

function countCharacters(text: string): number {
  return text.replace(/[\udc00-\udfff]/g, "").length;
}

/** Answers with the turn's event stream, or with its summary if the client asks for JSON and not for a stream. */
function followTurn(c: Context<ApiEnv>, dialogueId: string, position: TurnPosition): Promise<TurnSummary | Response> {
  const accept = c.req.header("accept") ?? "";
  return accept.includes("application/json") && !accept.includes(EVENT_STREAM)
    ? withDialogueObject(c.env, dialogueId, (object) => object.summary(position.turnId))
    : streamEvents(c.env, dialogueId, position);
}

function streamEvents(env: Env, dialogueId: string, { turnId, after }: Partial<TurnPosition>): Promise<Response> {
  const query = new URLSearchParams({ ...(turnId && { turnId }), ...(after && { after }) });
  return withDialogueObject(env, dialogueId, (object) => object.fetch(new Request(`https://dialogue/events?${query}`)));
}
