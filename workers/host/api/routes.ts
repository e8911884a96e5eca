import { waitUntil } from "cloudflare:workers";
import { createApi, defineRoute } from "../../api/define-route.ts";
import { API_ROUTES } from "../../contract/routes/index.ts";
import { decodeBase64 } from "../../platform/bytes.ts";
import { downloadResponse, fileResponse } from "../../platform/download.ts";
import { apiError } from "../../platform/errors.ts";
import { unwrapRpcResult } from "../../platform/storage/rpc.ts";
import { dialogueKeyOf } from "../database/dialogue-key.ts";
import { createDialogue, editDialogue, findDialogue, listDialogues } from "../database/dialogues.ts";
import { withDialogueObject } from "../object/dialogue-object.ts";
import { deleteDialogues } from "./deletion.ts";
import { dialogueAsJson, fileNameOf } from "./export.ts";
import { readRecordPage, withLiveStatus, withLiveStatuses } from "./live-reads.ts";
import { dialogueAsMarkdown } from "./markdown-export.ts";

export const dialogueRoutes = createApi(API_ROUTES);

defineRoute(dialogueRoutes, "POST /dialogues", async ({ env, principal, body }) => {
  const dialogue = await createDialogue(env, principal.user.id, body);
  // A Durable Object is slow to create, so this starts it before the first turn arrives. The call stores nothing.
  waitUntil(withDialogueObject(env, dialogue.id, (object) => object.status()).catch(() => {}));
  return dialogue;
});

defineRoute(dialogueRoutes, "GET /dialogues", async ({ env, principal, query }) => {
  const page = await listDialogues(env, principal.user.id, query);
  if (query.live === "false") return page;
  return { ...page, items: await withLiveStatuses(env, page.items) };
});

defineRoute(dialogueRoutes, "GET /dialogues/{id}", async (input) =>
  withLiveStatus(input.env, await findDialogue(input.env, dialogueKeyOf(input))),
);

defineRoute(dialogueRoutes, "PATCH /dialogues/{id}", async (input) =>
  withLiveStatus(input.env, await editDialogue(input.env, dialogueKeyOf(input), input.body)),
);

defineRoute(dialogueRoutes, "DELETE /dialogues/{id}", async (input) => {
  const { id } = await findDialogue(input.env, dialogueKeyOf(input));
  await deleteDialogues(input.env, input.principal.user.id, [id]);
});

defineRoute(dialogueRoutes, "GET /dialogues/{id}/records", async (input) => {
  await findDialogue(input.env, dialogueKeyOf(input));
  return readRecordPage(input.env, dialogueKeyOf(input), input.query);
});

defineRoute(dialogueRoutes, "GET /dialogues/{id}/turns", async (input) => {
  const { id } = await findDialogue(input.env, dialogueKeyOf(input));
  return unwrapRpcResult(await withDialogueObject(input.env, id, (object) => object.endings(input.query)));
});

defineRoute(dialogueRoutes, "GET /dialogues/{id}/trace", async (input) => {
  const { id } = await findDialogue(input.env, dialogueKeyOf(input));
  return unwrapRpcResult(await withDialogueObject(input.env, id, (object) => object.trace(input.query)));
});

defineRoute(dialogueRoutes, "GET /dialogues/{id}/export", async (input) => {
  const { env, principal, query } = input;
  const dialogue = await withLiveStatus(env, await findDialogue(env, dialogueKeyOf(input)));
  const name = fileNameOf(dialogue);
  return query.format === "json"
    ? downloadResponse(`${name}.json`, "application/json", dialogueAsJson(env, principal.user.id, dialogue))
    : downloadResponse(
        `${name}.md`,
        "text/markdown",
        dialogueAsMarkdown(env, principal.user.id, dialogue, query.language),
      );
});

defineRoute(dialogueRoutes, "POST /dialogues/{id}/resources/read", async (input) => {
  const { id } = await findDialogue(input.env, dialogueKeyOf(input));
  return unwrapRpcResult(
    await withDialogueObject(input.env, id, (object) => object.readResource(dialogueKeyOf(input), input.body)),
  );
});

defineRoute(dialogueRoutes, "GET /dialogues/{id}/files/{fileId}", async (input) => {
  const { id } = await findDialogue(input.env, dialogueKeyOf(input));
  const file = await withDialogueObject(input.env, id, (object) => object.file(id, input.params.fileId));
  if (!file) throw apiError("file_not_found");
  return fileResponse(file.mimeType, decodeBase64(file.data));
});
