import type { Role } from "../contract/accounts.ts";
import type { ErrorCode } from "../contract/errors.ts";
import type { PlainReason } from "../contract/reasons/explain.ts";

/** What the rules may ask about a thing. The part that stores the thing supplies these, as values or as SQL. */
export interface Facts {
  /** The id of the user or the team that owns the thing. A team counts as owning itself. */
  ownerId: string | null;
  draft: boolean;
  published: boolean;
  suspended: boolean;
  /** The server is not limited to teams, or the share is not limited to members. */
  open: boolean;
  /** The principal is in one of the teams that the server is limited to. */
  inAudience: boolean;
  /** The server or revision has been put before the reviewers, or into the market, at some time. */
  submitted: boolean;
  /** The revision has been approved at some time. */
  approved: boolean;
  /** No revision of the server has been approved yet. */
  neverApproved: boolean;
  latestRevision: number;
  approvedRevision: number | null;
  /** The revision that waits for a review. */
  pendingRevision: number | null;
  /** The pending revision, if the principal has started a trial of it. */
  triedRevision: number | null;
  /** The settings MARKET and REGISTRATION. */
  publicMarket: boolean;
  openRegistration: boolean;
  /** The setting SIGNUP is not `sso`. */
  passwordsOn: boolean;
}

type FactName<Value> = { [Name in keyof Facts]: Facts[Name] extends Value ? Name : never }[keyof Facts];

/**
 * `self` is the user who owns the thing. An `owner` is that user, or an owner of the team that owns it. A `member` is
 * anyone in that team. An `otherReviewer` is a reviewer who is not an `owner`.
 */
type RelationToOwner = "self" | "owner" | "member" | "otherReviewer";

/** One reason to allow an action. It holds when all of its fields do. */
export interface Ground {
  /** A role includes those above it. */
  who: "anyone" | Role | RelationToOwner | "apiToken";
  if?: FactName<boolean>;
  and?: FactName<boolean>;
  /** The revision that the principal gets on this ground. The ground does not hold while there is no such revision. */
  gets?: FactName<number | null>;
}

/** An action is allowed on the first of its grounds that holds. If none does, `refusal` is the reason. */
export interface AccessRule {
  /** A fact that every ground needs. In SQL it stands outside their `or`, where an index can serve it. */
  if?: FactName<boolean>;
  grounds: Record<string, Ground>;
  refusal: PlainReason<ErrorCode>;
}

/** Those for whom a server exists once it is published. */
const AUDIENCE = {
  open: { who: "anyone", if: "open" },
  owner: { who: "owner" },
  member: { who: "member" },
  limitedTo: { who: "user", if: "inAudience" },
} as const;

const USING_A_SERVER = {
  owner: { who: "owner", gets: "latestRevision" },
  trial: { who: "reviewer", gets: "triedRevision" },
  // A server that was never approved has no users to surprise, so its reviewers need not start a trial.
  firstReview: { who: "reviewer", if: "neverApproved", gets: "pendingRevision" },
  published: { who: "anyone", if: "published", and: "open", gets: "approvedRevision" },
  member: { who: "member", if: "published", gets: "approvedRevision" },
  teamDraft: { who: "member", if: "draft", gets: "latestRevision" },
  limitedTo: { who: "user", if: "published", and: "inAudience", gets: "approvedRevision" },
} as const;

/** Who may do what. Whether a tool of a usable server may be called is in contract/toolboxes/tool-rule.ts. */
export const RULES = {
  // Each route that is not public declares one of these three as its `access`.
  "route.user": { grounds: { signedIn: { who: "user" } }, refusal: "not_signed_in" },
  "route.reviewer": { grounds: { reviewer: { who: "reviewer" } }, refusal: "reviewer_required" },
  "route.admin": { grounds: { admin: { who: "admin" } }, refusal: "admin_required" },

  /**
   * Dialogues, their shares, API tokens, model keys, gateway clients and sign-ins. Not even an admin sees another's. Queries
   * apply this rule with `isOwnedBy` in sql.ts, so a new ground must be added there too.
   */
  "personal.use": { grounds: { owner: { who: "self" } }, refusal: "not_yours" },

  /** Not even an admin uses the toolboxes of a team that they are not in. */
  "toolbox.use": { grounds: { self: { who: "self" }, member: { who: "member" } }, refusal: "not_yours" },

  /** Changing a toolbox, its items and their rules, and storing or erasing a credential that it shares. */
  "toolbox.change": { grounds: { owner: { who: "owner" } }, refusal: "toolbox_owner_required" },

  /** Reading and deciding a call that the gateway holds. Its owner is the holder of the token or client that made it. */
  "approval.decide": { grounds: { owner: { who: "owner" } }, refusal: "approval_not_found" },

  /** A cookie is not enough, because any page can make a browser open a WebSocket with it. */
  "link.open": { grounds: { apiToken: { who: "apiToken" } }, refusal: "link_needs_token" },

  /** Reading anything of the market. Each route that is `inMarket` asks for this. */
  "market.read": {
    grounds: { publicMarket: { who: "anyone", if: "publicMarket" }, signedIn: { who: "user" } },
    refusal: "not_signed_in",
  },

  /** Reading a share whose link one has. */
  "share.read": {
    grounds: { open: { who: "anyone", if: "open" }, signedIn: { who: "user" } },
    refusal: "not_signed_in",
  },

  /** Admins keep their passwords, so that they can get in while the identity provider is down or set up wrongly. */
  "password.use": {
    grounds: { anyUser: { who: "user", if: "passwordsOn" }, admin: { who: "admin" } },
    refusal: "passwords_off",
  },

  "team.read": { grounds: { member: { who: "member" }, admin: { who: "admin" } }, refusal: "team_member_required" },

  /** Renaming and deleting a team, listing and changing its members, giving it a server, and revoking its tokens and credentials. */
  "team.manage": { grounds: { owner: { who: "owner" }, admin: { who: "admin" } }, refusal: "team_owner_required" },

  /** Making something that the team is to own. An admin could not manage it afterwards, and so may not. */
  "team.create": { grounds: { owner: { who: "owner" } }, refusal: "team_owner_required" },

  "team.setGroup": { grounds: { admin: { who: "admin" } }, refusal: "team_group_needs_admin" },

  /** Reading the audit entries of an owner: what a user did, or what happened in a team. */
  "audit.read": { grounds: { owner: { who: "owner" }, admin: { who: "admin" } }, refusal: "team_owner_required" },

  "server.register": {
    grounds: { anyUser: { who: "user", if: "openRegistration" }, reviewer: { who: "reviewer" } },
    refusal: "registration_restricted",
  },

  /** Finding a server in the market's lists and searches. */
  "server.browse": { if: "published", grounds: AUDIENCE, refusal: "server_not_published" },

  /** Being told that a server has left the market, in a toolbox that holds it or in a mirror of the registry. */
  "server.noticeAbsence": { grounds: AUDIENCE, refusal: "server_not_published" },

  /** Putting a server in a toolbox, and sending it requests. */
  "server.use": { grounds: USING_A_SERVER, refusal: "server_not_published" },

  "server.readListing": {
    grounds: {
      ...USING_A_SERVER,
      suspended: { who: "reviewer", if: "suspended", gets: "approvedRevision" },
      // An admin may change whom a server is limited to, but uses it only from inside one of those teams.
      admin: { who: "admin", if: "published", gets: "approvedRevision" },
    },
    refusal: "server_not_published",
  },

  /** Reading a server's health, and those of its revisions that `revision.read` allows. */
  "server.readHistory": {
    grounds: {
      owner: { who: "owner" },
      published: { who: "anyone", if: "published", and: "open" },
      member: { who: "member", if: "published" },
      teamDraft: { who: "member", if: "draft" },
      limitedTo: { who: "user", if: "published", and: "inAudience" },
      submitted: { who: "reviewer", if: "submitted" },
    },
    refusal: "server_not_published",
  },

  "revision.read": {
    grounds: {
      owner: { who: "owner" },
      member: { who: "member" },
      approved: { who: "anyone", if: "approved" },
      submitted: { who: "reviewer", if: "submitted" },
    },
    refusal: "revision_not_approved",
  },

  /** Reading a server's reviews, the note of its suspension, and the findings about tools that were left out. */
  "server.readReviews": {
    grounds: { owner: { who: "owner" }, reviewer: { who: "reviewer" } },
    refusal: "reviews_private",
  },

  "server.readLog": {
    grounds: { owner: { who: "owner" }, submitted: { who: "reviewer", if: "submitted" } },
    refusal: "log_private",
  },

  /** Reading the report of a server's tool tests, for revisions up to the one that the principal gets. */
  "server.readTestReport": {
    grounds: {
      owner: { who: "owner", gets: "latestRevision" },
      underReview: { who: "reviewer", gets: "pendingRevision" },
    },
    refusal: "test_report_private",
  },

  /** Editing, refreshing, testing, submitting, unpublishing and deleting a server, and reading its usage. */
  "server.manage": { grounds: { owner: { who: "owner" } }, refusal: "owner_required" },

  /** Transferring a server, and limiting it to teams. The revision is the one that the answer shows. */
  "server.assign": {
    grounds: {
      owner: { who: "owner", gets: "latestRevision" },
      admin: { who: "admin", gets: "approvedRevision" },
      adminOfDraft: { who: "admin", gets: "latestRevision" },
    },
    refusal: "owner_required",
  },

  /** A person cannot refuse a server, so only an admin gives them one. */
  "server.giveToPerson": { grounds: { admin: { who: "admin" } }, refusal: "transfer_to_person_needs_admin" },

  /** Trying a pending revision in place of the approved one. */
  "server.try": { grounds: { reviewer: { who: "reviewer" } }, refusal: "reviewer_required" },

  "server.suspend": { grounds: { reviewer: { who: "reviewer" } }, refusal: "reviewer_required" },

  /** Approving, rejecting and reinstating. An admin may judge their own server, so that a one-person market works. */
  "server.judge": {
    grounds: { reviewer: { who: "otherReviewer" }, admin: { who: "admin" } },
    refusal: "own_server_judged",
  },
} as const satisfies Record<string, AccessRule>;

export type Action = keyof typeof RULES;

type Values<Table> = Table extends unknown ? Table[keyof Table] : never;
export type GroundName<A extends Action> = keyof (typeof RULES)[A]["grounds"];
type GroundOf<A extends Action> = Values<(typeof RULES)[A]["grounds"]>;

/** The names of the facts that an action's grounds ask about. A caller who leaves one out fails the type check. */
export type NeededFact<A extends Action> =
  | ((Values<GroundOf<A>> | Values<(typeof RULES)[A]>) & keyof Facts)
  | (Values<GroundOf<A>> & RelationToOwner extends never ? never : "ownerId");
