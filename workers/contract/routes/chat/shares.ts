import { NewShare, Share, ShareSnapshot } from "../../chat/shares.ts";
import { PageQuery, pageOf } from "../../common.ts";
import type { RouteTable } from "../declaration.ts";

export const SHARE_ROUTES = {
  "POST /dialogues/{id}/shares": {
    summary: "Make a link to a read-only snapshot of a dialogue",
    access: "user",
    body: NewShare,
    status: 201,
    response: Share,
  },
  "GET /shares": {
    summary: "List your shares, newest first",
    access: "user",
    query: PageQuery,
    response: pageOf(Share),
  },
  "GET /shares/{id}": { summary: "Read a share's snapshot", access: "public", inMarket: true, response: ShareSnapshot },
  "GET /shares/{id}/files/{fileId}": {
    summary: "Read an image, an attachment or a whole tool result of a share",
    access: "public",
    inMarket: true,
    produces: ["*/*"],
  },
  "DELETE /shares/{id}": { summary: "Revoke a share", access: "user" },
} satisfies RouteTable;
