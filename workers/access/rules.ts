import type { Role } from "../contract/accounts.ts";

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
  refusal: string;
  hint?: string;
}

const USING_A_SERVER = {
  owner: { who: "owner", gets: "latestRevision" },
  trial: { who: "reviewer", gets: "triedRevision" },
  // A server that was never approved has no users to surprise, so its reviewers need not start a trial.
  firstReview: { who: "reviewer", if: "neverApproved", gets: "pendingRevision" },
  published: { who: "anyone", if: "published", gets: "approvedRevision" },
} as const;

/** Who may do what. Whether a tool of a usable server may be called is in tools.ts. */
export const RULES = {
  // Each route that is not public declares one of these three as its `access`.
  "route.user": { grounds: { signedIn: { who: "user" } }, refusal: "You are not signed in." },
  "route.reviewer": { grounds: { reviewer: { who: "reviewer" } }, refusal: "This needs the reviewer role." },
  "route.admin": { grounds: { admin: { who: "admin" } }, refusal: "This needs the admin role." },

  /** Dialogues, toolboxes, API tokens, model keys, gateway clients and sign-ins. Not even an admin sees another's. */
  "personal.use": { grounds: { owner: { who: "owner" } }, refusal: "This belongs to someone else." },

  /** A cookie is not enough, because any page can make a browser open a WebSocket with it. */
  "link.open": { grounds: { apiToken: { who: "apiToken" } }, refusal: "A link needs an API token." },

  /** Finding a server in the market's lists and searches. */
  "server.browse": {
    grounds: { published: { who: "anyone", if: "published" } },
    refusal: "The server is not published.",
  },

  /** Putting a server in a toolbox, and sending it requests. */
  "server.use": { grounds: USING_A_SERVER, refusal: "The server is not published." },

  "server.readListing": {
    grounds: { ...USING_A_SERVER, suspended: { who: "reviewer", if: "suspended", gets: "approvedRevision" } },
    refusal: "The server is not published.",
  },

  /** Reading a server's health, and those of its revisions that `revision.read` allows. */
  "server.readHistory": {
    grounds: {
      owner: { who: "owner" },
      published: { who: "anyone", if: "published" },
      submitted: { who: "reviewer", if: "submitted" },
    },
    refusal: "The server is not published.",
  },

  "revision.read": {
    grounds: {
      owner: { who: "owner" },
      approved: { who: "anyone", if: "approved" },
      submitted: { who: "reviewer", if: "submitted" },
    },
    refusal: "The revision was never approved.",
  },

  /** Reading a server's reviews, the note of its suspension, and the findings about tools that were left out. */
  "server.readReviews": {
    grounds: { owner: { who: "owner" }, reviewer: { who: "reviewer" } },
    refusal: "Only the owner and reviewers read a server's reviews.",
  },

  "server.readLog": {
    grounds: { owner: { who: "owner" }, submitted: { who: "reviewer", if: "submitted" } },
    refusal: "Only the owner reads a server's log, and reviewers once it has been submitted.",
  },

  /** Reading the report of a server's tool tests, for revisions up to the one that the principal gets. */
  "server.readTestReport": {
    grounds: {
      owner: { who: "owner", gets: "latestRevision" },
      underReview: { who: "reviewer", gets: "pendingRevision" },
    },
    refusal: "Only the owner reads a test report, and reviewers while a review is pending.",
  },

  /** Editing, refreshing, testing, submitting, unpublishing and deleting a server, and reading its usage. */
  "server.manage": { grounds: { owner: { who: "owner" } }, refusal: "Only the owner manages a server." },

  /** Trying a pending revision in place of the approved one. */
  "server.try": { grounds: { reviewer: { who: "reviewer" } }, refusal: "This needs the reviewer role." },

  "server.suspend": { grounds: { reviewer: { who: "reviewer" } }, refusal: "This needs the reviewer role." },

  /** Approving, rejecting and reinstating. An admin may judge their own server, so that a one-person market works. */
  "server.judge": {
    grounds: { reviewer: { who: "otherReviewer" }, admin: { who: "admin" } },
    refusal: "You cannot judge your own server.",
    hint: "Ask another reviewer.",
  },
} as const satisfies Record<string, AccessRule>;

export type Action = keyof typeof RULES;

type Values<Table> = Table extends unknown ? Table[keyof Table] : never;
type GroundOf<A extends Action> = Values<(typeof RULES)[A]["grounds"]>;

/** The names of the facts that an action's grounds ask about. A caller who leaves one out fails the type check. */
export type NeededFact<A extends Action> =
  | (Values<GroundOf<A>> & keyof Facts)
  | (Values<GroundOf<A>> & ("owner" | "otherReviewer") extends never ? never : "ownerId");
