import { createApi, defineRoute } from "../../api/define-route.ts";
import { API_ROUTES } from "../../contract/routes/index.ts";
import { fileResponse, streamText } from "../../platform/download.ts";
import { dialogueKeyOf } from "../database/dialogue-key.ts";
import { findDialogue } from "../database/dialogues.ts";
import { listShares } from "../database/shares.ts";
import { createShare, openShare, readSharedFile, revokeShare, snapshotAsJson } from "./shares.ts";

export const shareRoutes = createApi(API_ROUTES);

shareRoutes.use("/shares/*", async (c, next) => {
  await next();
  c.header("x-robots-tag", "noindex, nofollow");
});

defineRoute(shareRoutes, "POST /dialogues/{id}/shares", async (input) => {
  const { id } = await findDialogue(input.env, dialogueKeyOf(input));
  return createShare(input.env, input.principal, id, input.body);
});

defineRoute(shareRoutes, "GET /shares", ({ env, principal, query }) => listShares(env, principal.user.id, query));

defineRoute(shareRoutes, "GET /shares/{id}", async ({ env, principal, params }) => {
  const snapshot = snapshotAsJson(env, await openShare(env, principal, params.id));
  return new Response(streamText(snapshot), { headers: { "content-type": "application/json" } });
});

defineRoute(shareRoutes, "GET /shares/{id}/files/{fileId}", async ({ env, principal, params }) => {
  const { mimeType, body } = await readSharedFile(env, await openShare(env, principal, params.id), params.fileId);
  return fileResponse(mimeType, body);
});

defineRoute(shareRoutes, "DELETE /shares/{id}", ({ env, principal, params }) => revokeShare(env, principal, params.id));
