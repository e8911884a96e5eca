import { z } from "zod";
import { PageQuery, Slug, Time } from "../common.ts";
import { Auth, AuthInput, Credentials } from "../credentials/auth.ts";
import { App } from "../protocol/apps.ts";
import { Tool } from "../protocol/mcp.ts";
import { PromptDefinition, TemplateDefinition } from "../protocol/resources.ts";
import { Finding } from "./findings.ts";
import { PinnedProtocol } from "./inspections.ts";

export const ServerStatus = z.enum(["draft", "published", "suspended"]);
export type ServerStatus = z.infer<typeof ServerStatus>;

/** What a revision pins besides a server's tools. A revision of the first release has none of it. */
export const PinnedParts = z.object({
  prompts: z.array(PromptDefinition),
  resourceTemplates: z.array(TemplateDefinition),
  apps: z.array(App),
});
export type PinnedParts = z.infer<typeof PinnedParts>;

/** A snapshot holds everything that a reviewer judges. A revision is an immutable snapshot and its hash. */
export const Snapshot = z.object({
  url: z.string(),
  auth: Auth,
  name: z.string(),
  description: z.string(),
  category: z.string().nullable(),
  tags: z.array(z.string()),
  starters: z.array(z.string()),
  iconUrl: z.string().nullable(),
  instructions: z.string().nullable(),
  tools: z.array(Tool),
  ...PinnedParts.shape,
});
export type Snapshot = z.infer<typeof Snapshot>;

export const ServerSummary = Snapshot.omit({
  tools: true,
  instructions: true,
  prompts: true,
  resourceTemplates: true,
  apps: true,
})
  .extend({
    slug: z.string(),
    status: ServerStatus,
    /** The revision that is shown: the approved one in the market, and elsewhere the one that the caller would use. */
    revision: z.number().int(),
    approvedRevision: z.number().int().nullable(),
    toolCount: z.number().int(),
    mine: z.boolean(),
    sample: z.boolean(),
    /** The name of the user or team that owns the server. Null for a sample. */
    publisher: z.string().nullable(),
    /** The slug of the team that owns the server, or null. */
    team: z.string().nullable(),
    /** The slugs of the teams that the server is limited to, or null if it is open to everyone. */
    teams: z.array(z.string()).nullable(),
    /** Tool calls in the last 90 days, by which `sort=popular` orders. */
    calls: z.number().int(),
    createdAt: Time,
    publishedAt: Time.nullable(),
    /** The newest review. Only the owner sees it. */
    review: z
      .object({
        id: z.string(),
        status: z.enum(["pending", "approved", "rejected"]),
        note: z.string().nullable(),
        revision: z.number().int(),
      })
      .nullable(),
    /** Why the server is suspended. Only the owner and reviewers see it. */
    suspensionNote: z.string().nullable(),
    /** `drifted` means that the server now offers other tools, instructions, prompts, templates or apps than this revision holds. */
    health: z.object({ online: z.boolean(), checkedAt: Time, drifted: z.boolean() }).nullable(),
    /** The most severe findings come first. A list of servers has only the first ten for each. */
    findings: z.array(Finding),
  })
  .meta({ id: "ServerSummary" });
export type ServerSummary = z.infer<typeof ServerSummary>;

export const Server = ServerSummary.extend({
  instructions: Snapshot.shape.instructions,
  tools: Snapshot.shape.tools,
  ...PinnedParts.shape,
  protocolVersion: z.string().nullable(),
  pinnedProtocol: PinnedProtocol,
  /** Whether the caller is a reviewer who is trying this revision while it is pending. */
  trying: z.boolean(),
  /** False for a reviewer who reads a suspended server, and for an admin outside the teams of a limited one. */
  usable: z.boolean(),
  /** Whether an OAuth client secret is stored for this revision. Only the owner is told. */
  hasClientSecret: z.boolean(),
}).meta({ id: "Server" });
export type Server = z.infer<typeof Server>;

export const NewServer = z.object({
  url: z.string().max(2000),
  slug: Slug.optional(),
  /** The team that is to own the server. The caller must be one of its owners. */
  team: Slug.nullable().optional(),
  name: z.string().trim().min(1).max(100).optional(),
  description: z.string().trim().max(2000).optional(),
  category: z.string().trim().min(1).max(40).nullable().optional(),
  tags: z.array(z.string().trim().min(1).max(40)).max(20).optional(),
  starters: z.array(z.string().trim().min(1).max(500)).max(12).optional(),
  iconUrl: z
    .url({ protocol: /^https?$/ })
    .max(2000)
    .nullable()
    .optional(),
  auth: AuthInput.optional(),
  credentials: Credentials.optional(),
  pinnedProtocol: PinnedProtocol.optional(),
});
export type NewServer = z.infer<typeof NewServer>;

/** A server is registered by its `url`, or from an entry of the catalog, which fills in what the request leaves out. */
export const ServerRegistration = NewServer.partial({ url: true }).extend({
  catalogId: z.string().max(100).optional(),
  /** The values for the variables of that entry's URL. */
  variables: z.record(z.string(), z.string().max(2000)).optional(),
});
export type ServerRegistration = z.infer<typeof ServerRegistration>;

/** `slug` may only repeat the server's own, so that a listing can be read, edited and sent back. */
export const ServerChanges = NewServer.omit({ team: true }).partial();
export type ServerChanges = z.infer<typeof ServerChanges>;

export const ServerQuery = PageQuery.extend({
  q: z.string().max(2000).optional(),
  category: z.string().max(40).optional(),
  sort: z.enum(["popular", "newest"]).optional(),
  mine: z.stringbool().optional(),
});
export type ServerQuery = z.infer<typeof ServerQuery>;

/** An item of `GET /categories`. */
export const Category = z.object({ name: z.string(), servers: z.number().int() }).meta({ id: "Category" });
export type Category = z.infer<typeof Category>;

/** An item of `GET /servers/{slug}/revisions`, newest first. The rule `revision.read` picks them. */
export const RevisionSummary = z
  .object({
    revision: z.number().int(),
    hash: z.string(),
    name: z.string(),
    url: z.string(),
    toolCount: z.number().int(),
    createdAt: Time,
    approvedAt: Time.nullable(),
  })
  .meta({ id: "RevisionSummary" });
export type RevisionSummary = z.infer<typeof RevisionSummary>;

/** `GET /servers/{slug}/revisions/{revision}` */
export const Revision = RevisionSummary.extend(Snapshot.shape).meta({ id: "Revision" });
export type Revision = z.infer<typeof Revision>;

/** A changed field. Its `same` and `removed` parts make up the old text, and its `same` and `added` parts the new. */
export const FieldDiff = z
  .object({
    field: z.string(),
    parts: z.array(z.object({ kind: z.enum(["same", "added", "removed"]), text: z.string() })),
    /** Prose is compared by word, and JSON by line. An app's `html` is compared by line too, and so counts as `json`. */
    format: z.enum(["text", "json"]),
  })
  .meta({ id: "FieldDiff" });
export type FieldDiff = z.infer<typeof FieldDiff>;

/** A changed tool or prompt by its name, a template by its URI template, or an app by its URI. */
const ItemDiff = z.object({
  name: z.string(),
  change: z.enum(["added", "removed", "changed"]),
  fields: z.array(FieldDiff),
});
export type ItemDiff = z.infer<typeof ItemDiff>;

/** `GET /servers/{slug}/revisions/{revision}/diff?from=`. It holds only what changed; without a `from`, everything. */
export const Diff = z
  .object({
    from: z.number().int().nullable(),
    to: z.number().int(),
    fields: z.array(FieldDiff),
    tools: z.array(ItemDiff),
    prompts: z.array(ItemDiff),
    resourceTemplates: z.array(ItemDiff),
    apps: z.array(ItemDiff),
  })
  .meta({ id: "Diff" });
export type Diff = z.infer<typeof Diff>;

export const DiffQuery = z.object({
  from: z.coerce.number().int().min(1).optional().meta({ description: "By default, the revision before" }),
});
