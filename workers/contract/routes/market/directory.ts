import { DirectoryEntry, DirectoryEntryQuery, DirectoryPage, DirectoryQuery } from "../../market/directory.ts";
import type { RouteTable } from "../declaration.ts";

/** The official MCP Registry's read API, which is served under /v0.1. */
export const DIRECTORY_ROUTES = {
  "GET /servers": {
    summary: "List the published servers",
    access: "public",
    inMarket: true,
    query: DirectoryQuery,
    response: DirectoryPage,
  },
  "GET /servers/{name}/versions": {
    summary: "List a server's versions",
    access: "public",
    inMarket: true,
    query: DirectoryEntryQuery,
    response: DirectoryPage,
  },
  "GET /servers/{name}/versions/{version}": {
    summary: "Read one version of a server",
    access: "public",
    inMarket: true,
    query: DirectoryEntryQuery,
    response: DirectoryEntry,
  },
} satisfies RouteTable;
