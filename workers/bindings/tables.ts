import { and, eq, type SQL } from "drizzle-orm";
import { index, integer, primaryKey, sqliteTable, text } from "drizzle-orm/sqlite-core";
import type { Approval, SignInError, ToolRules } from "../contract/toolbox.ts";
import type { Holder } from "./vault.ts";

export const bindings = sqliteTable(
  "bindings",
  {
    userId: text("user_id").notNull(),
    serverId: text("server_id").notNull(),
    /** A copy, so that the binding of a deleted server can still be shown and removed. */
    slug: text("slug").notNull(),
    enabled: integer("enabled", { mode: "boolean" }).notNull(),
    /** Outside the toolbox, which was full. The row holds the owner's key until the server is added. */
    shelved: integer("shelved", { mode: "boolean" }).notNull().default(false),
    approval: text("approval").$type<Approval>().notNull(),
    rules: text("rules", { mode: "json" }).$type<ToolRules>().notNull(),
    /** The current credential and what it may be sent to. Only the Grant writes these two. */
    generation: integer("generation"),
    audience: text("audience"),
    /** How the server last asked this user to sign in. The next sign-in starts from it. */
    challenge: text("challenge", { mode: "json" }).$type<{ audience: string; wwwAuthenticate: string | null }>(),
  },
  (table) => [primaryKey({ columns: [table.userId, table.slug] }), index("bindings_by_server").on(table.serverId)],
);

export const inToolbox = eq(bindings.shelved, false);

export function isBindingOf({ userId, serverId }: Holder): SQL | undefined {
  return and(eq(bindings.userId, userId), eq(bindings.serverId, serverId));
}

/** OAuth sign-ins under way. Their secrets are in KV; this row is what lets a `state` be claimed only once. */
export const signIns = sqliteTable(
  "oauth_sign_ins",
  {
    state: text("state").primaryKey(),
    userId: text("user_id").notNull(),
    serverId: text("server_id").notNull(),
    audience: text("audience").notNull(),
    /** Where the user's cookie is: a local Madang answers under two names. */
    origin: text("origin").notNull(),
    returnTo: text("return_to").notNull(),
    status: text("status").$type<"open" | "claimed" | "connected" | SignInError>().notNull(),
    expiresAt: integer("expires_at").notNull(),
  },
  (table) => [index("oauth_sign_ins_by_user").on(table.userId), index("oauth_sign_ins_by_expiry").on(table.expiresAt)],
);

/** For an owner's client whose token endpoint is left to discovery: the endpoint that was found first. */
export const clientPins = sqliteTable(
  "oauth_client_pins",
  {
    serverId: text("server_id").notNull(),
    clientId: text("client_id").notNull(),
    tokenEndpoint: text("token_endpoint").notNull(),
  },
  (table) => [primaryKey({ columns: [table.serverId, table.clientId] })],
);
