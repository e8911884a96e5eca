import { and, eq } from "drizzle-orm";
import type { Binding, Unavailability } from "../contract/toolbox.ts";
import { database, retryQuery } from "../platform/database.ts";
import { revisions, servers } from "../registry/tables.ts";
import { approvedName, isUsableRevision, unavailableReason } from "../registry/visibility.ts";
import { type CredentialDestination, credentialScopeOf } from "./credential-scope.ts";
import { bindings, inToolbox } from "./tables.ts";
import type { ToolboxRef } from "./toolboxes.ts";

const CAUSES: Record<Unavailability["reason"], string> = {
  deleted: "was deleted by its owner",
  suspended: "has been suspended from the market",
  unpublished: "is no longer published",
};

/** Tells the user why a server in their toolbox is unavailable. */
export function absenceOf(slug: string, reason: Unavailability["reason"]): Unavailability {
  return { reason, message: `${slug} ${CAUSES[reason]}.` };
}

/** Lists a user's toolbox, ordered by slug, or only the item for `slug`. It reads no tool list. */
export async function listToolbox(env: Env, { toolboxId, callerId }: ToolboxRef, slug?: string): Promise<Binding[]> {
  const { name, iconUrl, toolCount, url, auth, protocol } = revisions;
  const rows = await retryQuery(() =>
    database(env)
      .select({
        binding: bindings,
        revision: { name, iconUrl, toolCount, url, auth, protocol },
        reason: unavailableReason(bindings.serverId),
        lastName: approvedName,
      })
      .from(bindings)
      .leftJoin(servers, eq(servers.id, bindings.serverId))
      .leftJoin(revisions, isUsableRevision(callerId))
      .where(and(eq(bindings.userId, toolboxId), inToolbox, slug === undefined ? undefined : eq(bindings.slug, slug)))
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
  destination: CredentialDestination,
): Pick<Binding, "auth" | "authType" | "headers"> {
  const { auth } = destination;
  const scope = credentialScopeOf(destination);
  const connected = binding.audience === scope;
  const usesSignIn = connected || binding.challenge?.audience === scope;
  const authType = auth.type === "none" && usesSignIn ? "oauth" : auth.type;
  return {
    auth: connected || authType === "none" ? "ready" : "required",
    authType,
    headers: auth.type === "header" ? auth.headers : [],
  };
}
