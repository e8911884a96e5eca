import { waitUntil } from "cloudflare:workers";
import { findActiveUser } from "../../accounts/principals.ts";
import { logFailure } from "../../platform/errors.ts";
import { claimRelisting, RELISTING_INTERVAL_MS } from "../../registry/revisions/relisting.ts";
import { resolveConnections } from "../connections.ts";
import { defaultToolboxOf } from "../toolbox/toolboxes.ts";
import type { Connection } from "../types.ts";
import { refreshConnections } from "./refresh.ts";

/** A server often announces several lists in a row. One listing that waits this long covers them all. */
const SETTLE_MS = 200;

/**
 * Makes the function to call when a server announces a changed list. It refreshes the owner's draft in the background.
 * Everyone else keeps the approved revision.
 */
export function createDraftRefresher(env: Env, connection: Connection): () => void {
  let isDue = false;
  let isRefreshing = false;

  async function refreshWhileDue(): Promise<void> {
    isRefreshing = true;
    for (let pause = SETTLE_MS; isDue; pause = RELISTING_INTERVAL_MS) {
      await scheduler.wait(pause);
      isDue = false;
      await refreshDraft(env, connection).catch((error: unknown) =>
        logFailure("An announced change was not read", error),
      );
    }
    isRefreshing = false;
  }

  return () => {
    isDue = true;
    if (!isRefreshing) waitUntil(refreshWhileDue());
  };
}

/** Lists the server as its owner would, with the owner's credential, since only what the owner is shown makes a revision. */
async function refreshDraft(env: Env, announcer: Connection): Promise<void> {
  const claim = await claimRelisting(env, announcer);
  // A team has no credential of its own to list with, so only an announcement to one of its owners counts.
  if (!claim || !(await findActiveUser(env, claim.userId))) return;
  await scheduler.wait(claim.waitMs);
  const drafts = await resolveConnections(env, defaultToolboxOf(claim.userId), [announcer.slug]);
  // The draft may have moved to another URL, and so be another server than the one that spoke.
  await refreshConnections(
    env,
    drafts.filter(({ serverId, url }) => serverId === announcer.serverId && url === announcer.url),
  );
}
