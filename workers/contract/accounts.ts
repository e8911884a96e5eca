import { z } from "zod";
import { PageQuery, Time } from "./common.ts";
import type { Reason } from "./reasons/explain.ts";
import { ToolboxHandle } from "./toolboxes/toolboxes.ts";

export const Role = z.enum(["user", "reviewer", "admin"]);
export type Role = z.infer<typeof Role>;

export const User = z.object({ id: z.string(), name: z.string(), email: z.string(), role: Role }).meta({ id: "User" });
export type User = z.infer<typeof User>;

export const SignInProvider = z.enum(["github", "google", "kakao", "oidc"]);
export type SignInProvider = z.infer<typeof SignInProvider>;

/** `GET /instance`: what a page must know before anyone has signed in. */
export const Instance = z
  .object({
    url: z.string(),
    signUp: z.enum(["open", "invite", "closed", "sso"]),
    /** The domains whose verified addresses need no invitation. It is empty if the setting is not used. */
    signUpDomains: z.array(z.string()),
    market: z.enum(["public", "members"]),
    providers: z.array(z.object({ id: SignInProvider, name: z.string() })),
    needsSetup: z.boolean(),
    allowsLocalServers: z.boolean(),
    /** The caller, or null, so that a page need not provoke a 401 to learn that nobody is signed in. */
    user: User.nullable(),
    /** Whether the caller has a password to change. Someone who signs in through a provider has none. */
    hasPassword: z.boolean(),
    /** Whether `GET /teams` lists any team for the caller. */
    hasTeams: z.boolean(),
    /** Whether the caller may register servers. For a visitor it says whether every user may. */
    mayRegister: z.boolean(),
  })
  .meta({ id: "Instance" });
export type Instance = z.infer<typeof Instance>;

export const Name = z
  .string()
  .trim()
  .min(1, "name_required" satisfies Reason)
  .max(100);
export const Email = z.email().max(254);
const Password = z.string().min(8).max(128);
const Secret = z.string().max(1000);
const ReturnUrl = z.string().max(4000).optional();

/** `POST /api/auth/sign-up/email` */
export const SignUp = z.object({ name: Name, email: Email, password: Password, invite: Secret.optional() });

/** `POST /api/auth/sign-in/email` */
export const SignIn = z.object({ email: Email, password: Secret, rememberMe: z.boolean().optional() });

/** `POST /api/auth/sign-in/social` answers `{url}`. A failure returns to `errorCallbackURL` with `?error=`. */
export const SocialSignIn = z.object({
  provider: SignInProvider,
  callbackURL: ReturnUrl,
  errorCallbackURL: ReturnUrl,
  invite: Secret.optional(),
});

/** `POST /api/auth/change-password`. It ends the user's other sessions unless told not to. */
export const PasswordChange = z.object({
  currentPassword: Secret,
  newPassword: Password,
  revokeOtherSessions: z.boolean().default(true),
});

/** `POST /api/auth/reset-password`, with the token of a link that an admin made. */
export const PasswordReset = z.object({ token: Secret, newPassword: Password });

/** `POST /users/{id}/password-reset` */
export const ResetLink = z.object({ url: z.string(), expiresAt: Time });
export type ResetLink = z.infer<typeof ResetLink>;

/** `POST /setup` */
export const SetupRequest = z.object({ token: Secret });

/** A user as admins see them in `GET /users`. `dailyTokens` is null where the deployment's cap applies. */
export const Member = User.extend({
  dailyTokens: z.number().nullable(),
  active: z.boolean(),
  emailVerified: z.boolean(),
  createdAt: Time,
}).meta({ id: "Member" });
export type Member = z.infer<typeof Member>;

export const MemberQuery = PageQuery.extend({ q: z.string().max(254).optional() });
export type MemberQuery = z.infer<typeof MemberQuery>;

/** `PATCH /users/{id}` */
export const MemberChanges = z
  .object({
    role: Role.optional(),
    dailyTokens: z.int().min(0).nullable().optional(),
    active: z.boolean().optional(),
    /** An admin's word that the address is this person's. A provider can then sign in to an account that has a password. */
    emailVerified: z.boolean().optional(),
  })
  .refine((changes) => Object.keys(changes).length > 0, "no_member_changes" satisfies Reason);
export type MemberChanges = z.infer<typeof MemberChanges>;

/** `DELETE /users/{id}` */
export const UserDeletionQuery = z.object({
  transferTo: z
    .string()
    .trim()
    .min(1)
    .max(254)
    .optional()
    .meta({ description: "A team's slug, or a user's email address" }),
});

/** What a token opens: `api` is all that its user may do, and `mcp` is only the gateway. */
export const TokenScope = z.enum(["api", "mcp"]);
export type TokenScope = z.infer<typeof TokenScope>;

/** `GET /tokens`. `start` is the token's first characters, to tell it from others. */
export const ApiToken = z
  .object({
    id: z.string(),
    name: z.string(),
    start: z.string(),
    scope: TokenScope,
    /** The only toolbox that the token opens, or null if it opens all of its user's. */
    toolbox: z.string().nullable(),
    createdAt: Time,
    expiresAt: Time.nullable(),
    /** This is up to a minute earlier than the last use. */
    lastUsedAt: Time.nullable(),
  })
  .meta({ id: "ApiToken" });
export type ApiToken = z.infer<typeof ApiToken>;

/** `POST /tokens`. The scope defaults to `mcp` with a `toolbox`, and otherwise to `api`. */
export const NewApiToken = z
  .object({
    name: Name,
    scope: TokenScope.optional(),
    toolbox: ToolboxHandle.nullable().optional(),
    expiresAt: z.iso.datetime({ offset: true }).nullable().optional(),
  })
  .refine(({ scope, toolbox }) => !(toolbox && scope === "api"), {
    path: ["scope"],
    message: "toolbox_needs_mcp_scope" satisfies Reason,
  });
export type NewApiToken = z.infer<typeof NewApiToken>;

export const IssuedApiToken = ApiToken.extend({ token: z.string() });
export type IssuedApiToken = z.infer<typeof IssuedApiToken>;

/** `GET /invitations`. `usedBy` is the email address that signed up with it. */
export const Invitation = z
  .object({ id: z.string(), note: z.string(), usedBy: z.string().nullable(), createdAt: Time, expiresAt: Time })
  .meta({ id: "Invitation" });
export type Invitation = z.infer<typeof Invitation>;

/** `POST /invitations` */
export const NewInvitation = z.object({
  note: z.string().trim().max(200).default(""),
  days: z.number().positive().max(90).default(7),
});
export type NewInvitation = z.infer<typeof NewInvitation>;

export const IssuedInvitation = Invitation.extend({ token: z.string(), url: z.string() });
export type IssuedInvitation = z.infer<typeof IssuedInvitation>;
