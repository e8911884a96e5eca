import { z } from "zod";
import { ApiToken, Email, Member, Name, NewApiToken } from "./accounts.ts";
import { Webhook } from "./activity/webhooks.ts";
import { Slug, Time, UserRef } from "./common.ts";
import { Explained } from "./errors.ts";
import { LIMITS } from "./limits.ts";
import { ServerStatus } from "./market/servers.ts";
import type { Reason } from "./reasons/explain.ts";
import { ToolboxHandle } from "./toolboxes/toolboxes.ts";

/** A team's owners manage what it owns, and its members use that. An owner is a member too. */
export const TeamRole = z.enum(["member", "owner"]);
export type TeamRole = z.infer<typeof TeamRole>;

export const Team = z
  .object({
    id: z.string(),
    slug: z.string(),
    name: z.string(),
    /** The identity provider's group whose people are members. */
    group: z.string().nullable(),
    /** The caller's role in the team. It is null for an admin who is not in it. */
    role: TeamRole.nullable(),
    /** How many active people the team has, and how many of those are owners. */
    memberCount: z.number().int(),
    ownerCount: z.number().int(),
    createdAt: Time,
  })
  .meta({ id: "Team" });
export type Team = z.infer<typeof Team>;

/** `POST /teams` */
export const NewTeam = z.object({
  slug: Slug,
  name: Name,
  group: z.string().trim().min(1).max(256).nullable().optional(),
});
export type NewTeam = z.infer<typeof NewTeam>;

/** `PATCH /teams/{team}` */
export const TeamChanges = NewTeam.omit({ slug: true }).partial();
export type TeamChanges = z.infer<typeof TeamChanges>;

/** An account, as it is shown to someone who is about to give it access. */
export const Person = z
  .object({
    userId: z.string(),
    name: z.string(),
    email: z.string(),
    /** Whether a provider or an admin has confirmed the address. Anyone can type any address when signing up. */
    emailVerified: z.boolean(),
    active: z.boolean(),
  })
  .meta({ id: "Person" });
export type Person = z.infer<typeof Person>;

/** An address that names an existing account. It may have been pasted with spaces around it. */
const AccountEmail = z.string().trim().pipe(Email);

export const PersonQuery = z.object({ email: AccountEmail });

/** `source` says what made the membership. A sign-in ends only those that a `group` made. */
export const TeamMember = Person.extend({ role: TeamRole, source: z.enum(["hand", "group"]) }).meta({
  id: "TeamMember",
});
export type TeamMember = z.infer<typeof TeamMember>;

/** `POST /teams/{team}/members`. Without `role`, a new member is a `member`, and a present one keeps their role. */
export const NewTeamMember = z
  .object({ email: AccountEmail.optional(), userId: z.string().max(100).optional(), role: TeamRole.optional() })
  .refine(({ email, userId }) => !email !== !userId, "email_or_user_id" satisfies Reason);
export type NewTeamMember = z.infer<typeof NewTeamMember>;

/** A token of a team. `createdBy` is null once that person has been deleted. */
export const TeamToken = ApiToken.extend({ team: z.string(), toolbox: z.string(), createdBy: UserRef.nullable() }).meta(
  {
    id: "TeamToken",
  },
);
export type TeamToken = z.infer<typeof TeamToken>;

/** `POST /teams/{team}/tokens`. `toolbox` is `<team>.<slug>`, or the slug alone. */
export const NewTeamToken = z.object({ name: Name, toolbox: ToolboxHandle, expiresAt: NewApiToken.shape.expiresAt });
export type NewTeamToken = z.infer<typeof NewTeamToken>;

export const IssuedTeamToken = TeamToken.extend({ token: z.string() });
export type IssuedTeamToken = z.infer<typeof IssuedTeamToken>;

/** `GET /users/{id}/holdings`: all that a person owns, or has made for a team. */
export const Holdings = z.object({
  user: Member,
  servers: z.array(
    z.object({
      slug: z.string(),
      name: z.string(),
      status: ServerStatus,
      linked: z.boolean(),
    }),
  ),
  /** `lastOwner` marks a team that has no other active owner. */
  teams: z.array(z.object({ slug: z.string(), name: z.string(), role: TeamRole, lastOwner: z.boolean() })),
  teamTokens: z.array(TeamToken),
  /** The teams' credentials that this person was the last to store. */
  sharedCredentials: z.array(z.object({ team: z.string(), server: z.string() })),
  /** The webhooks that they added as an admin. */
  webhooks: z.array(Webhook),
  /** How many they have of the things that only they can use, and that not even an admin sees. */
  personal: z.object({ toolboxes: z.number().int(), tokens: z.number().int(), clients: z.number().int() }),
});
export type Holdings = z.infer<typeof Holdings>;

/** `POST /servers/{slug}/transfer` */
export const Transfer = z
  .object({ team: Slug.optional(), email: AccountEmail.optional() })
  .refine(({ team, email }) => !team !== !email, "team_or_email" satisfies Reason);
export type Transfer = z.infer<typeof Transfer>;

/** `PUT /servers/{slug}/access`. Null opens the server to everyone. */
export const ServerAccess = z.object({ teams: z.array(Slug).max(LIMITS.teamsPerServer).nullable() });

export const AccessQuery = z.object({ user: z.string().max(100).meta({ description: "A user's id" }) });

/** Whether someone may use a server and why, with the revision that they get. */
export const AccessExplanation = Explained.extend({ allowed: z.boolean(), revision: z.number().int().nullable() });
export type AccessExplanation = z.infer<typeof AccessExplanation>;
