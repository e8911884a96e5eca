import { waitUntil } from "cloudflare:workers";
import { PageQuery, pageOf } from "../contract/common.ts";
import { Dialogue, DialogueFields, DialogueQuery, ExportQuery, TraceQuery, TurnEnding } from "../contract/dialogues.ts";
import { DialogueRecord } from "../contract/records.ts";
import { TraceEntry } from "../contract/trace.ts";
import { createApi, serve } from "../platform/api.ts";
import { decodeBase64 } from "../platform/bytes.ts";
import { download } from "../platform/download.ts";
import { ApiError } from "../platform/errors.ts";
import { unwrap } from "../platform/objects.ts";
import { deleteDialogues } from "./deletion.ts";
import { createDialogue, editDialogue, findDialogue, listDialogues } from "./dialogues.ts";
import { dialogueAsJson, dialogueAsMarkdown } from "./export.ts";
import { keyOf } from "./key.ts";
import { withObject } from "./object/stub.ts";
import { pageRecords, withLiveStatus } from "./reading.ts";

export const dialogueRoutes = createApi();

serve(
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
  async ({ env, user, body }) => {
    const dialogue = await createDialogue(env, user.id, body);
    // An object is slow to make, so that begins while the caller is still sending the first turn. It stores nothing.
    waitUntil(withObject(env, dialogue.id, (object) => object.status()).catch(() => {}));
    return dialogue;
  },
);

serve(
  dialogueRoutes,
  {
    method: "get",
    path: "/dialogues",
    summary: "List or search your dialogues",
    access: "user",
    query: DialogueQuery,
    response: pageOf(Dialogue),
  },
  async ({ env, user, query }) => {
    const page = await listDialogues(env, user.id, query);
    const items = page.items.map(async (item) => (item.status === "idle" ? item : withLiveStatus(env, item)));
    return { ...page, items: await Promise.all(items) };
  },
);

serve(
  dialogueRoutes,
  { method: "get", path: "/dialogues/{id}", summary: "Read a dialogue", access: "user", response: Dialogue },
  async (input) => withLiveStatus(input.env, await findDialogue(input.env, keyOf(input))),
);

serve(
  dialogueRoutes,
  {
    method: "patch",
    path: "/dialogues/{id}",
    summary: "Change a dialogue's title, model or servers",
    access: "user",
    body: DialogueFields,
    response: Dialogue,
  },
  async (input) => withLiveStatus(input.env, await editDialogue(input.env, keyOf(input), input.body)),
);

serve(
  dialogueRoutes,
  {
    method: "delete",
    path: "/dialogues/{id}",
    summary: "Delete a dialogue with its records, traces and files",
    access: "user",
  },
  async (input) => {
    const { id } = await findDialogue(input.env, keyOf(input));
    await deleteDialogues(input.env, input.user.id, [id]);
  },
);

serve(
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
    await findDialogue(input.env, keyOf(input));
    return pageRecords(input.env, keyOf(input), input.query);
  },
);

serve(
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
    const { id } = await findDialogue(input.env, keyOf(input));
    return unwrap(await withObject(input.env, id, (object) => object.endings(input.query)));
  },
);

serve(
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
    const { id } = await findDialogue(input.env, keyOf(input));
    return unwrap(await withObject(input.env, id, (object) => object.trace(input.query)));
  },
);

serve(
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
    const { env, user, query } = input;
    const dialogue = await withLiveStatus(env, await findDialogue(env, keyOf(input)));
    return query.format === "json"
      ? download(`dialogue-${dialogue.id}.json`, "application/json", dialogueAsJson(env, user.id, dialogue))
      : download(`dialogue-${dialogue.id}.md`, "text/markdown", dialogueAsMarkdown(env, user.id, dialogue));
  },
);

/** A server chooses its files' types. Only those that cannot hold a script are served as what they claim to be. */
const HARMLESS_TYPE = /^(image\/(png|jpeg|gif|webp|avif)|audio\/[a-z0-9-]+|application\/json)$/;

serve(
  dialogueRoutes,
  {
    method: "get",
    path: "/dialogues/{id}/files/{fileId}",
    summary: "Read an image or a whole tool result",
    access: "user",
    produces: ["*/*"],
  },
  async (input) => {
    const { id } = await findDialogue(input.env, keyOf(input));
    const file = await withObject(input.env, id, (object) => object.file(id, input.params.fileId));
    if (!file) throw new ApiError("not_found", "This dialogue has no such file.");
    return new Response(decodeBase64(file.data), {
      headers: {
        "content-type": HARMLESS_TYPE.test(file.mimeType) ? file.mimeType : "application/octet-stream",
        "content-security-policy": "sandbox",
      },
    });
  },
);
