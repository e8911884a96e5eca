import { index, integer, primaryKey, sqliteTable, text, uniqueIndex } from "drizzle-orm/sqlite-core";
import type { Role, TokenScope } from "../contract/accounts.ts";
import type { Notification } from "../contract/activity/notifications.ts";
import type { KeyProvider } from "../contract/models.ts";
import type { TeamMember, TeamRole } from "../contract/teams.ts";
import { timeColumn } from "../platform/storage/time-column.ts";

const timestamps = () => ({
  createdAt: timeColumn("created_at").notNull(),
  updatedAt: timeColumn("updated_at").notNull(),
});
const userIdColumn = () =>
  text("user_id")
    .notNull()
    .references(() => users.id, { onDelete: "cascade" });

// The first four tables have the fields that better-auth expects. It is not told of the others that `users` has.

export const users = sqliteTable(
  "users",
  {
    id: text("id").primaryKey(),
    name: text("name").notNull(),
    email: text("email").notNull().unique(),
    emailVerified: integer("email_verified", { mode: "boolean" }).notNull().default(false),
    image: text("image"),
    role: text("role").$type<Role>().notNull().default("user"),
    dailyTokens: integer("daily_tokens"),
    ...timestamps(),
    /** A user who is not active is refused everywhere, and keeps all that they have. */
    active: integer("active", { mode: "boolean" }).notNull().default(true),
    /** Set for a user who has caused all of a day's audit entries, to the time at which that day ends. */
    auditFullUntil: integer("audit_full_until"),
  },
  (table) => [index("users_role").on(table.role)],
);

export const sessions = sqliteTable(
  "sessions",
  {
    id: text("id").primaryKey(),
    userId: userIdColumn(),
    token: text("token").notNull().unique(),
    expiresAt: timeColumn("expires_at").notNull(),
    ipAddress: text("ip_address"),
    userAgent: text("user_agent"),
    ...timestamps(),
  },
  (table) => [index("sessions_user").on(table.userId)],
);

/** A way to sign in: a password, or an identity at a provider. */
export const logins = sqliteTable(
  "logins",
  {
    id: text("id").primaryKey(),
    userId: userIdColumn(),
    providerId: text("provider_id").notNull(),
    accountId: text("account_id").notNull(),
    password: text("password"),
    accessToken: text("access_token"),
    refreshToken: text("refresh_token"),
    idToken: text("id_token"),
    accessTokenExpiresAt: timeColumn("access_token_expires_at"),
    refreshTokenExpiresAt: timeColumn("refresh_token_expires_at"),
    scope: text("scope"),
    ...timestamps(),
  },
  (table) => [
    index("logins_user").on(table.userId),
    uniqueIndex("logins_identity").on(table.providerId, table.accountId),
  ],
);

/** Short-lived values: password-reset tokens, and the state of a sign-in at a provider. */
export const verifications = sqliteTable(
  "verifications",
  {
    id: text("id").primaryKey(),
    identifier: text("identifier").notNull(),
    value: text("value").notNull(),
    /** The admin who made a password-reset link. The first release leaves it null. */
    issuedBy: text("issued_by"),
    expiresAt: timeColumn("expires_at").notNull(),
    ...timestamps(),
  },
  (table) => [index("verifications_identifier").on(table.identifier)],
);

export const apiTokens = sqliteTable(
  "api_tokens",
  {
    id: text("id").primaryKey(),
    userId: userIdColumn(),
    name: text("name").notNull(),
    start: text("start").notNull(),
    hash: text("hash").notNull().unique(),
    createdAt: timeColumn("created_at").notNull(),
    scope: text("scope").$type<TokenScope>().notNull().default("api"),
    /** The handle of the only toolbox that the token opens, or null if it opens all of its user's. */
    toolbox: text("toolbox"),
    expiresAt: timeColumn("expires_at"),
    lastUsedAt: timeColumn("last_used_at"),
  },
  (table) => [index("api_tokens_user").on(table.userId)],
);

/** The API token that last opened each link, so that revoking the token can close the link. */
export const tokenLinks = sqliteTable(
  "token_links",
  {
    url: text("url").primaryKey(),
    tokenId: text("token_id")
      .notNull()
      .references(() => apiTokens.id, { onDelete: "cascade" }),
  },
  (table) => [index("token_links_by_token").on(table.tokenId)],
);

export const invitations = sqliteTable("invitations", {
  id: text("id").primaryKey(),
  hash: text("hash").notNull().unique(),
  note: text("note").notNull(),
  usedBy: text("used_by"),
  createdAt: timeColumn("created_at").notNull(),
  expiresAt: timeColumn("expires_at").notNull(),
  /** The admin who made it. It is null for one of the first release, and once that admin has been deleted. */
  issuedBy: text("issued_by"),
});

export const modelKeys = sqliteTable(
  "model_keys",
  {
    userId: userIdColumn(),
    provider: text("provider").$type<KeyProvider>().notNull(),
    models: text("models", { mode: "json" }).$type<string[]>().notNull(),
    baseUrl: text("base_url"),
    sealedKey: text("sealed_key"),
    updatedAt: timeColumn("updated_at").notNull(),
  },
  (table) => [primaryKey({ columns: [table.userId, table.provider] })],
);

/** A team's id stands wherever a user's does as an `owner_id`. The two never collide, since both are random. */
export const teams = sqliteTable(
  "teams",
  {
    id: text("id").primaryKey(),
    slug: text("slug").notNull().unique(),
    name: text("name").notNull(),
    /** The identity provider's group whose people are members. */
    group: text("provider_group"),
    createdAt: timeColumn("created_at").notNull(),
    /** Like a user's, for the calls of all of the team's tokens. */
    auditFullUntil: integer("audit_full_until"),
  },
  (table) => [index("teams_by_group").on(table.group)],
);

export const teamMembers = sqliteTable(
  "team_members",
  {
    userId: userIdColumn(),
    teamId: text("team_id")
      .notNull()
      .references(() => teams.id, { onDelete: "cascade" }),
    role: text("role").$type<TeamRole>().notNull(),
    source: text("source").$type<TeamMember["source"]>().notNull(),
  },
  (table) => [primaryKey({ columns: [table.userId, table.teamId] }), index("team_members_by_team").on(table.teamId)],
);

/** A token that opens one of a team's toolboxes at the gateway, and belongs to no person. */
export const teamTokens = sqliteTable(
  "team_tokens",
  {
    id: text("id").primaryKey(),
    teamId: text("team_id")
      .notNull()
      .references(() => teams.id, { onDelete: "cascade" }),
    name: text("name").notNull(),
    start: text("start").notNull(),
    hash: text("hash").notNull().unique(),
    /** The toolbox's handle, such as `platform.ci`. */
    toolbox: text("toolbox").notNull(),
    createdBy: text("created_by").references(() => users.id, { onDelete: "set null" }),
    createdAt: timeColumn("created_at").notNull(),
    expiresAt: timeColumn("expires_at"),
    lastUsedAt: timeColumn("last_used_at"),
  },
  (table) => [index("team_tokens_by_team").on(table.teamId), index("team_tokens_by_creator").on(table.createdBy)],
);

export const notifications = sqliteTable(
  "notifications",
  {
    id: text("id").primaryKey(),
    userId: userIdColumn(),
    action: text("action").$type<Notification["action"]>().notNull(),
    /** The server's slug. */
    server: text("server").notNull(),
    detail: text("detail"),
    at: integer("at").notNull(),
    read: integer("read", { mode: "boolean" }).notNull(),
  },
  (table) => [
    index("notifications_by_user").on(table.userId, table.at, table.id),
    index("notifications_unread").on(table.userId, table.read),
    index("notifications_by_time").on(table.at),
  ],
);
