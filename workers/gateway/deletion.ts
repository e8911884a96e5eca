import { settingsOf } from "../platform/settings.ts";
import { retryOnRestart } from "../platform/storage/rpc.ts";
import { allowsOAuth } from "./caller.ts";
import { gatewayOf } from "./gateway-object.ts";

/** Ends a user's running calls at the gateway, and deletes what it keeps for them outside D1. */
export async function emptyGateway(env: Env, userId: string): Promise<void> {
  await retryOnRestart(() => gatewayOf(env, userId).empty());
  const { PUBLIC_URL } = settingsOf(env);
  if (!allowsOAuth(PUBLIC_URL)) return;
  const { revokeGrants } = await import("./oauth/oauth-server.ts");
  await revokeGrants(env, PUBLIC_URL, userId);
}
