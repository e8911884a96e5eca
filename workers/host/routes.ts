import { waitUntil } from "cloudflare:workers";
import { createApi, defineRoute } from "../api/define-route.ts";
import { PageQuery, pageOf } from "../contract/common.ts";
import { Dialogue, DialogueFields, DialogueQuery, ExportQuery, TraceQuery, TurnEnding } from "../contract/dialogues.ts";
import { DialogueRecord } from "../contract/records.ts";
import { TraceEntry } from "../contract/trace.ts";
import { decodeBase64 } from "../platform/bytes.ts";
import { downloadResponse } from "../platform/download.ts";
import { ApiError } from "../platform/errors.ts";
import { unwrapRpcResult } from "../platform/rpc.ts";
import { deleteDialogues } from "./deletion.ts";
import { dialogueKeyOf } from "./dialogue-key.ts";
import { createDialogue, editDialogue, findDialogue, listDialogues } from "./dialogues.ts";
import { dialogueAsJson, dialogueAsMarkdown } from "./export.ts";
import { readRecordPage, withLiveStatus } from "./live-reads.ts";
import { withDialogueObject } from "./object/stub.ts";

export const dialogueRoutes = createApi();

defineRoute(
  dialogueRoutes,
  {
    method: "post",
    path: "/dialogues",
    summary: "Begin a dialogue",
    access: "user",
    body: DialogueFields,
    status: 201,
    response: Dialogue,
  },
  async ({ env, principal, body }) => {
    const dialogue = await createDialogue(env, principal.user.id, body);
    // A Durable Object is slow to create, so this starts it before the first turn arrives. The call stores nothing.
    waitUntil(withDialogueObject(env, dialogue.id, (object) => object.status()).catch(() => {}));
    return dialogue;
  },
);

defineRoute(
  dialogueRoutes,
  {
    method: "get",
    path: "/dialogues",
    summary: "List or search your dialogues",
    access: "user",
    query: DialogueQuery,
    response: pageOf(Dialogue),
  },
  async ({ env, principal, query }) => {
    const page = await listDialogues(env, principal.user.id, query);
    const items = page.items.map(async (item) => (item.status === "idle" ? item : withLiveStatus(env, item)));
    return { ...page, items: await Promise.all(items) };
  },
);

defineRoute(
  dialogueRoutes,
  { method: "get", path: "/dialogues/{id}", summary: "Read a dialogue", access: "user", response: Dialogue },
  async (input) => withLiveStatus(input.env, await findDialogue(input.env, dialogueKeyOf(input))),
);

defineRoute(
  dialogueRoutes,
  {
    method: "patch",
    path: "/dialogues/{id}",
    summary: "Change a dialogue's title, model or servers",
    access: "user",
    body: DialogueFields,
    response: Dialogue,
  },
  async (input) => withLiveStatus(input.env, await editDialogue(input.env, dialogueKeyOf(input), input.body)),
);

defineRoute(
  dialogueRoutes,
  {
    method: "delete",
    path: "/dialogues/{id}",
    summary: "Delete a dialogue with its records, traces and files",
    access: "user",
  },
  async (input) => {
    const { id } = await findDialogue(input.env, dialogueKeyOf(input));
    await deleteDialogues(input.env, input.principal.user.id, [id]);
  },
);

defineRoute(
  dialogueRoutes,
  {
    method: "get",
    path: "/dialogues/{id}/records",
    summary: "Read a dialogue's records, oldest first",
    access: "user",
    query: PageQuery,
    response: pageOf(DialogueRecord),
  },
  async (input) => {
    await findDialogue(input.env, dialogueKeyOf(input));
    return readRecordPage(input.env, dialogueKeyOf(input), input.query);
  },
);

defineRoute(
  dialogueRoutes,
  {
    method: "get",
    path: "/dialogues/{id}/turns",
    summary: "Read how each turn ended, oldest first",
    access: "user",
    query: PageQuery,
    response: pageOf(TurnEnding),
  },
  async (input) => {
    const { id } = await findDialogue(input.env, dialogueKeyOf(input));
    return unwrapRpcResult(await withDialogueObject(input.env, id, (object) => object.endings(input.query)));
  },
);

defineRoute(
  dialogueRoutes,
  {
    method: "get",
    path: "/dialogues/{id}/trace",
    summary: "Read a turn's exchanges with the model and the servers",
    access: "user",
    query: TraceQuery,
    response: pageOf(TraceEntry),
  },
  async (input) => {
    const { id } = await findDialogue(input.env, dialogueKeyOf(input));
    return unwrapRpcResult(await withDialogueObject(input.env, id, (object) => object.trace(input.query)));
  },
);

defineRoute(
  dialogueRoutes,
  {
    method: "get",
    path: "/dialogues/{id}/export",
    summary: "Export a dialogue",
    access: "user",
    query: ExportQuery,
    produces: ["application/json", "text/markdown"],
  },
  async (input) => {
    const { env, principal, query } = input;
    const dialogue = await withLiveStatus(env, await findDialogue(env, dialogueKeyOf(input)));
    return query.format === "json"
      ? downloadResponse(
          `dialogue-${dialogue.id}.json`,
          "application/json",
          dialogueAsJson(env, principal.user.id, dialogue),
        )
      : downloadResponse(
          `dialogue-${dialogue.id}.md`,
          "text/markdown",
          dialogueAsMarkdown(env, principal.user.id, dialogue),
        );
  },
);

/** A server chooses its files' MIME types. Only types that cannot hold a script are served as declared. */
const SAFE_MIME_TYPE = /^(image\/(png|jpeg|gif|webp|avif)|audio\/[a-z0-9-]+|application\/json)$/;

defineRoute(
  dialogueRoutes,
  {
    method: "get",
    path: "/dialogues/{id}/files/{fileId}",
    summary: "Read an image or a whole tool result",
    access: "user",
    produces: ["*/*"],
  },
  async (input) => {
    const { id } = await findDialogue(input.env, dialogueKeyOf(input));
    const file = await withDialogueObject(input.env, id, (object) => object.file(id, input.params.fileId));
    if (!file) throw new ApiError("not_found", "This dialogue has no such file.");
    return new Response(decodeBase64(file.data), {
      headers: {
        "content-type": SAFE_MIME_TYPE.test(file.mimeType) ? file.mimeType : "application/octet-stream",
        "content-security-policy": "sandbox",
      },
    });
  },
);
