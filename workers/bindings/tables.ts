import { and, eq, type SQL } from "drizzle-orm";
import { index, integer, primaryKey, sqliteTable, text } from "drizzle-orm/sqlite-core";
import type { ApprovalMode, SignInError, ToolRules } from "../contract/toolbox.ts";
import type { CredentialId } from "./credential-sealing.ts";

export const bindings = sqliteTable(
  "bindings",
  {
    userId: text("user_id").notNull(),
    serverId: text("server_id").notNull(),
    /** A copy of the server's slug, so that the binding of a deleted server can still be shown and removed. */
    slug: text("slug").notNull(),
    enabled: integer("enabled", { mode: "boolean" }).notNull(),
    /**
     * Whether the binding is outside the toolbox, which was full. The row holds the owner's key until the server is
     * added.
     */
    shelved: integer("shelved", { mode: "boolean" }).notNull().default(false),
    approval: text("approval").$type<ApprovalMode>().notNull(),
    rules: text("rules", { mode: "json" }).$type<ToolRules>().notNull(),
    /**
     * `generation` is the version of the current credential, and `audience` is its credential scope. Only the
     * `CredentialObject` writes these two columns.
     */
    generation: integer("generation"),
    audience: text("audience"),
    /**
     * The server's last challenge to this user, with the credential scope at that time. The next sign-in starts from
     * it.
     */
    challenge: text("challenge", { mode: "json" }).$type<{ audience: string; wwwAuthenticate: string | null }>(),
  },
  (table) => [primaryKey({ columns: [table.userId, table.slug] }), index("bindings_by_server").on(table.serverId)],
);

export const inToolbox = eq(bindings.shelved, false);

export function isBindingOf({ holderId, serverId }: CredentialId): SQL | undefined {
  return and(eq(bindings.userId, holderId), eq(bindings.serverId, serverId));
}

/** OAuth sign-ins under way. Their secrets are in KV; this row is what lets a `state` be claimed only once. */
export const signIns = sqliteTable(
  "oauth_sign_ins",
  {
    state: text("state").primaryKey(),
    userId: text("user_id").notNull(),
    serverId: text("server_id").notNull(),
    /** The credential scope when the sign-in began. The callback is refused if it has changed since. */
    audience: text("audience").notNull(),
    /** The origin that has the user's cookie. A local Madang answers under two host names. */
    origin: text("origin").notNull(),
    returnTo: text("return_to").notNull(),
    status: text("status").$type<"open" | "claimed" | "connected" | SignInError>().notNull(),
    expiresAt: integer("expires_at").notNull(),
  },
  (table) => [index("oauth_sign_ins_by_user").on(table.userId), index("oauth_sign_ins_by_expiry").on(table.expiresAt)],
);

/** The token endpoint that was discovered first, for each owner's client that has none configured. */
export const clientPins = sqliteTable(
  "oauth_client_pins",
  {
    serverId: text("server_id").notNull(),
    clientId: text("client_id").notNull(),
    tokenEndpoint: text("token_endpoint").notNull(),
  },
  (table) => [primaryKey({ columns: [table.serverId, table.clientId] })],
);
