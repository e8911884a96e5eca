import type { UserPrincipal } from "../access/principal.ts";
import { findTokenPrincipalByHash } from "../accounts/tokens.ts";
import type { NewServer } from "../contract/market/servers.ts";
import { RelayObject } from "../link/relay.ts";
import { recordHealth } from "../registry/health/health.ts";
import { findLinkedServer } from "../registry/listings/listings.ts";
import { refreshServer, registerServer } from "./servers.ts";

/** The Durable Object of one link. It connects the relay to accounts and the registry, which `link/` may not import. */
export class LinkObject extends RelayObject {
  protected async isTokenValid(tokenHash: string): Promise<boolean> {
    return (await findTokenPrincipalByHash(this.env, tokenHash)) !== null;
  }

  protected async onOffline(url: string): Promise<void> {
    const server = await findLinkedServer(this.env, url);
    if (server) await recordHealth(this.env, server, { online: false });
  }
}

/** Lists the tools of a linked server, and registers it as a draft the first time. Returns the server's slug. */
export async function syncLinkedServer(env: Env, owner: UserPrincipal, input: NewServer): Promise<string> {
  const existing = await findLinkedServer(env, input.url);
  if (!existing) return registerServer(env, owner, input, input.url);
  await refreshServer(env, existing.slug, owner);
  return existing.slug;
}
