import { and, eq } from "drizzle-orm";
import type { Absence, Binding } from "../contract/toolbox.ts";
import { database, retrying } from "../platform/database.ts";
import { revisions, servers } from "../registry/tables.ts";
import { approvedName, isUsableRevision, whyGone } from "../registry/visibility.ts";
import { audienceOf, type Destination } from "./audience.ts";
import { bindings, inToolbox } from "./tables.ts";

const CAUSES: Record<Absence["reason"], string> = {
  deleted: "was deleted by its owner",
  suspended: "has been suspended from the market",
  unpublished: "is no longer published",
};

export function absenceOf(slug: string, reason: Absence["reason"]): Absence {
  return { reason, message: `${slug} ${CAUSES[reason]}.` };
}

/** A user's toolbox by slug, or just the item for one `slug`. It reads no tool list. */
export async function listToolbox(env: Env, userId: string, slug?: string): Promise<Binding[]> {
  const { name, iconUrl, toolCount, url, auth, protocol } = revisions;
  const rows = await retrying(() =>
    database(env)
      .select({
        binding: bindings,
        revision: { name, iconUrl, toolCount, url, auth, protocol },
        reason: whyGone(bindings.serverId),
        lastName: approvedName,
      })
      .from(bindings)
      .leftJoin(servers, eq(servers.id, bindings.serverId))
      .leftJoin(revisions, isUsableRevision(userId))
      .where(and(eq(bindings.userId, userId), inToolbox, slug === undefined ? undefined : eq(bindings.slug, slug)))
      .orderBy(bindings.slug),
  );
  return rows.map(({ binding, revision, reason, lastName }) => {
    const capabilities = revision?.protocol?.capabilities;
    return {
      server: binding.slug,
      name: revision?.name ?? lastName ?? binding.slug,
      iconUrl: revision?.iconUrl ?? null,
      toolCount: revision?.toolCount ?? 0,
      enabled: binding.enabled,
      ...(revision ? authOf(binding, revision) : { auth: "ready", authType: "none", headers: [] }),
      approval: binding.approval,
      tools: binding.rules,
      offers: { resources: Boolean(capabilities?.resources), prompts: Boolean(capabilities?.prompts) },
      unavailable: revision ? null : absenceOf(binding.slug, reason),
    };
  });
}

function authOf(
  binding: typeof bindings.$inferSelect,
  destination: Destination,
): Pick<Binding, "auth" | "authType" | "headers"> {
  const { auth } = destination;
  const audience = audienceOf(destination);
  const connected = binding.audience === audience;
  const asked = connected || binding.challenge?.audience === audience;
  const authType = auth.type === "none" && asked ? "oauth" : auth.type;
  return {
    auth: connected || authType === "none" ? "ready" : "required",
    authType,
    headers: auth.type === "header" ? auth.headers : [],
  };
}
