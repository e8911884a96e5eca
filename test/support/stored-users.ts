import { env } from "cloudflare:workers";
import { signedIn } from "./principals.ts";

/** Stores a user in D1 and returns their principal, for tests in workerd. Madang stores nothing for an unknown user. */
export async function storeUser(id: string) {
  await env.DB.prepare(
    "insert or ignore into users (id, name, email, created_at, updated_at) values (?1, ?1, ?1, 0, 0)",
  )
    .bind(id)
    .run();
  return signedIn(id);
}
