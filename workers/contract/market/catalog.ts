import { z } from "zod";
import { PageQuery, Time } from "../common.ts";
import { Auth } from "../credentials/auth.ts";
import { Explained } from "../errors.ts";

export const NewSource = z.object({
  /** The origin, or the base, of a registry that serves `/v0.1/servers`. */
  url: z.string().trim().min(1).max(2000),
});
export type NewSource = z.infer<typeof NewSource>;

/** Another registry, whose remote servers are copied into the catalog. */
export const Source = z
  .object({
    id: z.string(),
    url: z.string(),
    /** How many of its servers are in the catalog. */
    entries: z.number().int(),
    /** How many of its entries cannot be used. A server that has no remote counts neither here nor in `entries`. */
    skipped: z.number().int(),
    /** Whether a sync has pages left to read. */
    syncing: z.boolean(),
    /** When a sync last reached the end of the list. */
    syncedAt: Time.nullable(),
    /** Why the last try failed. The entries of earlier syncs stay. */
    error: Explained.nullable(),
    createdAt: Time,
  })
  .meta({ id: "Source" });
export type Source = z.infer<typeof Source>;

export const SyncOptions = z.object({
  /** Whether to start over and read the whole list, and not only what has changed. */
  full: z.boolean().default(false),
});
export type SyncOptions = z.infer<typeof SyncOptions>;

export const SkippedEntry = z.object({ name: z.string(), explanation: Explained }).meta({ id: "SkippedEntry" });
export type SkippedEntry = z.infer<typeof SkippedEntry>;

/** What a `{name}` in an entry's URL stands for. Whoever registers the server gives its value. */
const UrlVariable = z.object({
  name: z.string(),
  description: z.string(),
  default: z.string().optional(),
  choices: z.array(z.string()).optional(),
  isSecret: z.boolean(),
});
export type UrlVariable = z.infer<typeof UrlVariable>;

/** A remote server as a source describes it. Nobody has reviewed it, and Madang has not contacted it. */
export const CatalogServer = z.object({
  /** Its name in the source, such as `com.example/weather`. */
  name: z.string(),
  title: z.string().nullable(),
  description: z.string(),
  version: z.string(),
  deprecated: z.boolean(),
  url: z.string(),
  variables: z.array(UrlVariable),
  /** The headers and query parameters that it takes. `none` means only that the source names none. */
  auth: Auth,
});
export type CatalogServer = z.infer<typeof CatalogServer>;

/** `source` is the URL of the registry that the entry is from. */
export const CatalogEntry = CatalogServer.extend({ id: z.string(), source: z.string() }).meta({ id: "CatalogEntry" });
export type CatalogEntry = z.infer<typeof CatalogEntry>;

export const CatalogQuery = PageQuery.extend({ q: z.string().max(2000).optional() });
export type CatalogQuery = z.infer<typeof CatalogQuery>;
