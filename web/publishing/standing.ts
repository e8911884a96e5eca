import type { ServerSummary } from "../../workers/contract/servers.ts";

/** Where an owner's server stands on its way to the market. */
export type Standing =
  | "linked"
  | "unlinked"
  | "pending"
  | "outrun"
  | "suspended"
  | "unconnected"
  | "blocked"
  | "rejected"
  | "drifted"
  | "draft"
  | "changed"
  | "offline"
  | "current";

/** The contract's own test would bring zod into the bundle. */
export function isLinked({ url }: Pick<ServerSummary, "url">): boolean {
  return url.startsWith("link://");
}

function isBlocked({ findings }: ServerSummary): boolean {
  return findings.some(({ severity }) => severity === "error");
}

/** Of all that is true of a server, what its owner should hear first. */
export function standingOf(server: ServerSummary): Standing {
  const { status, revision, approvedRevision, review, health } = server;
  if (isLinked(server)) return health?.online ? "linked" : "unlinked";
  if (review?.status === "pending") return review.revision === revision ? "pending" : "outrun";
  if (status === "suspended") return "suspended";
  if (health?.drifted) return "drifted";
  if (status === "published" && approvedRevision === revision) return health?.online === false ? "offline" : "current";
  if (server.toolCount === 0 && server.auth.type !== "none") return "unconnected";
  if (isBlocked(server)) return "blocked";
  if (review?.status === "rejected" && review.revision === revision) return "rejected";
  return status === "draft" ? "draft" : "changed";
}

/** Whether a request for review would be taken, and put something new before a reviewer. */
export function canAskForReview(server: ServerSummary): boolean {
  const { status, revision, approvedRevision, review } = server;
  const published = status === "published" && approvedRevision === revision;
  const pending = review?.status === "pending" && review.revision === revision;
  return !isLinked(server) && !isBlocked(server) && !published && !pending;
}
