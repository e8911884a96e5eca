import { PageQuery, pageOf } from "../../common.ts";
import { CatalogEntry, CatalogQuery, NewSource, SkippedEntry, Source, SyncOptions } from "../../market/catalog.ts";
import type { RouteTable } from "../declaration.ts";

/** The routes for other registries, and for the catalog of their servers. */
export const CATALOG_ROUTES = {
  "POST /sources": {
    summary: "Add a registry to the catalog's sources",
    access: "admin",
    body: NewSource,
    status: 201,
    response: Source,
  },
  "GET /sources": {
    summary: "List the catalog's sources",
    access: "admin",
    query: PageQuery,
    response: pageOf(Source),
  },
  "DELETE /sources/{id}": { summary: "Remove a source and its entries", access: "admin" },
  "POST /sources/{id}/sync": {
    summary: "Sync a source now, or go on with its sync",
    access: "admin",
    rate: "inspections",
    body: SyncOptions,
    response: Source,
  },
  "GET /sources/{id}/skipped": {
    summary: "List the entries of a source that cannot be used, and why",
    access: "admin",
    query: PageQuery,
    response: pageOf(SkippedEntry),
  },
  "GET /catalog": {
    summary: "Search the unreviewed servers of other registries",
    access: "user",
    query: CatalogQuery,
    response: pageOf(CatalogEntry),
  },
  "GET /catalog/{id}": { summary: "Read an entry of the catalog", access: "user", response: CatalogEntry },
} satisfies RouteTable;
