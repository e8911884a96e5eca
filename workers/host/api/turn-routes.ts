import { waitUntil } from "cloudflare:workers";
import type { Context } from "hono";
import { type ApiEnv, createApi, defineRoute } from "../../api/define-route.ts";
import { actorOf } from "../../audit/entries.ts";
import type { NewTurn, TurnSummary } from "../../contract/chat/dialogues.ts";
import { DIALOGUE_ID_HEADER } from "../../contract/chat/turns.ts";
import { LIMITS } from "../../contract/limits.ts";
import { withDoubles } from "../../contract/numbers.ts";
import { EVENT_STREAM } from "../../contract/routes/chat/dialogues.ts";
import { API_ROUTES } from "../../contract/routes/index.ts";
import { DEFAULT_TOOLBOX } from "../../contract/toolboxes/toolbox-handles.ts";
import { bodyTooLargeError } from "../../platform/body.ts";
import { byteLength } from "../../platform/bytes.ts";
import { apiError, logFailure } from "../../platform/errors.ts";
import { packNumbers, unwrapRpcResult } from "../../platform/storage/rpc.ts";
import { dialogueKeyOf, keyOfFirstTurn } from "../database/dialogue-key.ts";
import { findDialogue } from "../database/dialogues.ts";
import { type TurnPosition, withDialogueObject } from "../object/dialogue-object.ts";
import type { Preparation } from "../object/prepare.ts";
import { findComparison, startComparison } from "./comparisons.ts";
import { startFirstTurn } from "./first-turn.ts";
import { withLiveStatus } from "./live-reads.ts";

export const turnRoutes = createApi(API_ROUTES);

defineRoute(turnRoutes, "POST /dialogues/{id}/turns", async (input) => {
  const { c, env, params, body } = input;
  checkSize(body, input.bodyBytes);
  const turn = packNumbers({ ...body, id: body.id ?? crypto.randomUUID() });
  return followTurn(
    c,
    params.id,
    unwrapRpcResult(
      await withDialogueObject(env, params.id, (object) =>
        object.start(dialogueKeyOf(input), turn, undefined, actorOf(input.principal)),
      ),
    ),
  );
});

defineRoute(turnRoutes, "POST /turns", async ({ c, env, principal, body, bodyBytes }) => {
  checkSize(body, bodyBytes);
  const { dialogueId, ...position } = await startFirstTurn(env, principal, body);
  const followed = await followTurn(c, dialogueId, position);
  if (!(followed instanceof Response)) return { ...followed, dialogueId };
  // The headers of a response that came from a Durable Object cannot be changed.
  const response = new Response(followed.body, followed);
  response.headers.set(DIALOGUE_ID_HEADER, dialogueId);
  return response;
});

defineRoute(turnRoutes, "POST /comparisons", ({ env, principal, body, bodyBytes }) => {
  checkSize(body, bodyBytes);
  return startComparison(env, principal, body);
});

defineRoute(turnRoutes, "GET /comparisons/{id}", ({ env, principal, params }) =>
  findComparison(env, principal.user.id, params.id),
);

defineRoute(turnRoutes, "POST /dialogues/{id}/prepare", async (input) => {
  const { id, toolbox, servers } = await findDialogue(input.env, dialogueKeyOf(input));
  prepareInBackground(input.env, id, { userId: input.principal.user.id, toolbox, servers });
});

defineRoute(turnRoutes, "POST /turns/prepare", async ({ env, principal, body }) => {
  const { id, toolbox = DEFAULT_TOOLBOX, servers = null } = body;
  const { userId, dialogueId } = keyOfFirstTurn(principal.user.id, id);
  prepareInBackground(env, dialogueId, { userId, toolbox, servers });
});

defineRoute(turnRoutes, "POST /dialogues/{id}/answers", async (input) => {
  const { id } = await findDialogue(input.env, dialogueKeyOf(input));
  return followTurn(
    input.c,
    id,
    unwrapRpcResult(
      await withDialogueObject(input.env, id, (object) =>
        object.answer(packNumbers(input.body), actorOf(input.principal)),
      ),
    ),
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

function prepareInBackground(env: Env, dialogueId: string, preparation: Preparation): void {
  const prepared = withDialogueObject(env, dialogueId, (object) => object.prepare(preparation));
  waitUntil(prepared.catch((error: unknown) => logFailure("A dialogue's sessions could not be prepared", error)));
}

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
