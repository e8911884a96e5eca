import { index, integer, primaryKey, sqliteTable, text, uniqueIndex } from "drizzle-orm/sqlite-core";
import type { ApprovalMode, CredentialMode, SignInError, ToolRules } from "../contract/toolboxes/toolbox.ts";
import type { GatewayApproval, ToolboxMode } from "../contract/toolboxes/toolboxes.ts";
import type { StoredVerdict } from "./types.ts";

// The database also has a read-only view, `bindings`, for code from before `toolbox_items` and `credentials`, which runs
// during an upgrade and after a rollback. A migration that rebuilds either table must drop the view first.

export const toolboxes = sqliteTable(
  "toolboxes",
  {
    id: text("id").primaryKey(),
    ownerId: text("owner_id").notNull(),
    slug: text("slug").notNull(),
    /** A toolbox without a name is shown by its slug. */
    name: text("name"),
    mode: text("mode").$type<ToolboxMode>().notNull().default("list"),
    gatewayApproval: text("gateway_approval").$type<GatewayApproval>().notNull().default("client"),
  },
  (table) => [uniqueIndex("toolboxes_by_owner").on(table.ownerId, table.slug)],
);

/** The servers in each toolbox, with their settings there. */
export const toolboxItems = sqliteTable(
  "toolbox_items",
  {
    toolboxId: text("toolbox_id")
      .notNull()
      .references(() => toolboxes.id),
    serverId: text("server_id").notNull(),
    /** A copy of the server's slug, so that the item of a deleted server can still be shown and removed. */
    slug: text("slug").notNull(),
    enabled: integer("enabled", { mode: "boolean" }).notNull(),
    approval: text("approval").$type<ApprovalMode>().notNull(),
    rules: text("rules", { mode: "json" }).$type<ToolRules>().notNull(),
    credential: text("credential").$type<CredentialMode>().notNull().default("own"),
  },
  (table) => [
    primaryKey({ columns: [table.toolboxId, table.slug] }),
    uniqueIndex("toolbox_items_by_server").on(table.serverId, table.toolboxId),
  ],
);

/** What D1 knows of each holder's credential for a server. The secret itself is in its `CredentialObject` and in KV. */
export const credentials = sqliteTable(
  "credentials",
  {
    holderId: text("holder_id").notNull(),
    serverId: text("server_id").notNull(),
    /**
     * `generation` is the version of the current credential, and `scope` is its credential scope. Both are null while
     * there is none. Only the `CredentialObject` writes these two columns.
     */
    generation: integer("generation"),
    scope: text("scope"),
    /** The server's last challenge, with the credential scope at that time. The next sign-in starts from it. */
    challenge: text("challenge", { mode: "json" }).$type<{ audience: string; wwwAuthenticate: string | null }>(),
    /**
     * The lower-case names of the headers and parameters that the credential sends, which show whether it is whole. The
     * `CredentialObject` writes them. The first release stored only whole credentials, and left this null.
     */
    names: text("names", { mode: "json" }).$type<string[]>(),
    /** What the server last made of the credential. `verdictOf` reads it. */
    verdict: text("verdict", { mode: "json" }).$type<StoredVerdict>(),
    /** The user who stored a team's credential. It is null for a user's own, and once that user has been deleted. */
    storedBy: text("stored_by"),
  },
  (table) => [
    primaryKey({ columns: [table.holderId, table.serverId] }),
    index("credentials_by_server").on(table.serverId),
  ],
);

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
    /** The handle of the team's toolbox in which the sign-in began. A user's own toolboxes are all alike to a sign-in. */
    toolbox: text("toolbox"),
    /** The team that is to hold the tokens, or null if the user is. */
    teamId: text("team_id"),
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
