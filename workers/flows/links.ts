import { userOfTokenHash } from "../accounts/tokens.ts";
import type { User } from "../contract/accounts.ts";
import type { NewServer } from "../contract/servers.ts";
import { Relay } from "../link/relay.ts";
import { noteHealth } from "../registry/health.ts";
import { findLinked } from "../registry/listings.ts";
import { refreshServer, registerServer } from "./servers.ts";

/** The relay, joined to the accounts and the registry that it may not import. */
export class Link extends Relay {
  protected async isValid(tokenHash: string): Promise<boolean> {
    return (await userOfTokenHash(this.env, tokenHash)) !== null;
  }

  protected async wentOffline(url: string): Promise<void> {
    const server = await findLinked(this.env, url);
    if (server) await noteHealth(this.env, server, { online: false });
  }
}

/** Lists the tools behind an open link, and makes its draft the first time. Gives the draft's slug. */
export async function listLink(env: Env, owner: User, input: NewServer): Promise<string> {
  const known = await findLinked(env, input.url);
  if (!known) return registerServer(env, owner, input, input.url);
  await refreshServer(env, known.slug, owner);
  return known.slug;
}
