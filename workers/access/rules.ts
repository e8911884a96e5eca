import type { Role } from "../contract/accounts.ts";
import type { ErrorCode } from "../contract/errors.ts";
import type { PlainReason } from "../contract/reasons/explain.ts";

/** What the rules may ask about a thing. The part that stores the thing supplies these, as values or as SQL. */
export interface Facts {
  ownerId: string | null;
  published: boolean;
  suspended: boolean;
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
}

type FactName<Value> = { [Name in keyof Facts]: Facts[Name] extends Value ? Name : never }[keyof Facts];

/** One reason to allow an action. It holds when all of its fields do. */
export interface Ground {
  /** A role includes those above it. An `otherReviewer` is a reviewer who does not own the thing. */
  who: "anyone" | Role | "owner" | "otherReviewer" | "apiToken";
  if?: FactName<boolean>;
  /** The revision that the principal gets on this ground. The ground does not hold while there is no such revision. */
  gets?: FactName<number | null>;
}

/** An action is allowed on the first of its grounds that holds. If none does, `refusal` is the reason. */
export interface AccessRule {
  grounds: Record<string, Ground>;
  refusal: PlainReason<ErrorCode>;
}

const USING_A_SERVER = {
  owner: { who: "owner", gets: "latestRevision" },
  trial: { who: "reviewer", gets: "triedRevision" },
  // A server that was never approved has no users to surprise, so its reviewers need not start a trial.
  firstReview: { who: "reviewer", if: "neverApproved", gets: "pendingRevision" },
  published: { who: "anyone", if: "published", gets: "approvedRevision" },
} as const;

/** Who may do what. Whether a tool of a usable server may be called is in contract/tool-rule.ts. */
export const RULES = {
  // Each route that is not public declares one of these three as its `access`.
  "route.user": { grounds: { signedIn: { who: "user" } }, refusal: "not_signed_in" },
  "route.reviewer": { grounds: { reviewer: { who: "reviewer" } }, refusal: "reviewer_required" },
  "route.admin": { grounds: { admin: { who: "admin" } }, refusal: "admin_required" },

  /**
   * Dialogues, toolboxes, API tokens, model keys, gateway clients and sign-ins. Not even an admin sees another's. Queries
   * apply this rule with `isOwnedBy` in sql.ts, so a new ground must be added there too.
   */
  "personal.use": { grounds: { owner: { who: "owner" } }, refusal: "not_yours" },

  /** A cookie is not enough, because any page can make a browser open a WebSocket with it. */
  "link.open": { grounds: { apiToken: { who: "apiToken" } }, refusal: "link_needs_token" },

  /** Finding a server in the market's lists and searches. */
  "server.browse": {
    grounds: { published: { who: "anyone", if: "published" } },
    refusal: "server_not_published",
  },

  /** Putting a server in a toolbox, and sending it requests. */
  "server.use": { grounds: USING_A_SERVER, refusal: "server_not_published" },

  "server.readListing": {
    grounds: { ...USING_A_SERVER, suspended: { who: "reviewer", if: "suspended", gets: "approvedRevision" } },
    refusal: "server_not_published",
  },

  /** Reading a server's health, and those of its revisions that `revision.read` allows. */
  "server.readHistory": {
    grounds: {
      owner: { who: "owner" },
      published: { who: "anyone", if: "published" },
      submitted: { who: "reviewer", if: "submitted" },
    },
    refusal: "server_not_published",
  },

  "revision.read": {
    grounds: {
      owner: { who: "owner" },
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
type GroundOf<A extends Action> = Values<(typeof RULES)[A]["grounds"]>;

/** The names of the facts that an action's grounds ask about. A caller who leaves one out fails the type check. */
export type NeededFact<A extends Action> =
  | (Values<GroundOf<A>> & keyof Facts)
  | (Values<GroundOf<A>> & ("owner" | "otherReviewer") extends never ? never : "ownerId");
