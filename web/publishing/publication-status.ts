import type { ServerSummary } from "../../workers/contract/market/servers.ts";

/**
 * How far a server is on its way to the market, as shown to its owner. `NEXT_STEPS` in messages.ts words each value.
 * "linked" and "unlinked" mean that its `madang link` is open or closed. "pending_older" means that the pending review
 * is of an older revision. "unconnected" means that its tools cannot be listed until the owner gives credentials.
 */
export type PublicationStatus =
  | "linked"
  | "unlinked"
  | "pending"
  | "pending_older"
  | "suspended"
  | "unconnected"
  | "blocked"
  | "rejected"
  | "drifted"
  | "draft"
  | "team_draft"
  | "changed"
  | "offline"
  | "current";

/** Whether the server runs behind `madang link`. Importing the contract's check would bring zod into the bundle. */
export function isLinked({ url }: Pick<ServerSummary, "url">): boolean {
  return url.startsWith("link://");
}

function hasErrorFindings({ findings }: ServerSummary): boolean {
  return findings.some(({ severity }) => severity === "error");
}

/** Several statuses can apply to a server at once. This returns the one that its owner should see first. */
export function getPublicationStatus(server: ServerSummary): PublicationStatus {
  const { status, revision, approvedRevision, review, health } = server;
  if (isLinked(server)) return health?.online ? "linked" : "unlinked";
  if (review?.status === "pending") return review.revision === revision ? "pending" : "pending_older";
  if (status === "suspended") return "suspended";
  if (health?.drifted) return "drifted";
  if (status === "published" && approvedRevision === revision) return health?.online === false ? "offline" : "current";
  if (server.toolCount === 0 && server.auth.type !== "none") return "unconnected";
  if (hasErrorFindings(server)) return "blocked";
  if (review?.status === "rejected" && review.revision === revision) return "rejected";
  if (status !== "draft") return "changed";
  return server.team ? "team_draft" : "draft";
}

/** Whether a review request would be accepted, and would give a reviewer something new to judge. */
export function canRequestReview(server: ServerSummary): boolean {
  const { status, revision, approvedRevision, review } = server;
  const published = status === "published" && approvedRevision === revision;
  const pending = review?.status === "pending" && review.revision === revision;
  return !isLinked(server) && !hasErrorFindings(server) && !published && !pending;
}
