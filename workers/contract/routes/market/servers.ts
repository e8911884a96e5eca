import { PageQuery, pageOf } from "../../common.ts";
import { NewLink } from "../../link.ts";
import { HealthHistory, ServerUsage, ServerUsageQuery } from "../../market/health.ts";
import { ParsedImport } from "../../market/imports.ts";
import { Inspection, NewInspection } from "../../market/inspections.ts";
import {
  Category,
  Diff,
  DiffQuery,
  Revision,
  RevisionSummary,
  Server,
  ServerChanges,
  ServerQuery,
  ServerRegistration,
  ServerSummary,
} from "../../market/servers.ts";
import { AppPageQuery } from "../../protocol/apps.ts";
import type { RouteTable } from "../declaration.ts";

/** The routes that browse the market, and that register, import, link and change servers. */
export const SERVER_ROUTES = {
  "GET /servers": {
    summary: "Browse or search the market, or your own servers",
    access: "public",
    inMarket: true,
    query: ServerQuery,
    response: pageOf(ServerSummary),
  },
  "GET /categories": {
    summary: "List the market's categories, the largest first",
    access: "public",
    inMarket: true,
    query: PageQuery,
    response: pageOf(Category),
  },
  "GET /servers/{slug}": { summary: "Read a server", access: "public", inMarket: true, response: Server },
  "GET /servers/{slug}/revisions": {
    summary: "List a server's revisions, the newest first",
    access: "public",
    inMarket: true,
    query: PageQuery,
    response: pageOf(RevisionSummary),
  },
  "GET /servers/{slug}/revisions/{revision}": {
    summary: "Read one revision",
    access: "public",
    inMarket: true,
    response: Revision,
  },
  "GET /servers/{slug}/revisions/{revision}/diff": {
    summary: "Compare a revision with another",
    access: "public",
    inMarket: true,
    query: DiffQuery,
    response: Diff,
  },
  "GET /apps/{slug}": {
    summary: "Load the pinned page of a server's app, in a sandbox",
    access: "user",
    query: AppPageQuery,
    produces: ["text/html"],
  },
  "GET /servers/{slug}/health": {
    summary: "Read a server's uptime and latency",
    access: "public",
    inMarket: true,
    response: HealthHistory,
  },
  "GET /servers/{slug}/usage": {
    summary: "Read how your server's tools are used",
    access: "user",
    query: ServerUsageQuery,
    response: ServerUsage,
  },
  "POST /inspections": {
    summary: "Find out what is at a URL, storing nothing",
    access: "user",
    rate: "inspections",
    body: NewInspection,
    response: Inspection,
  },
  "POST /servers": {
    summary: "Register a server as a private draft",
    access: "user",
    rate: "inspections",
    body: ServerRegistration,
    status: 201,
    response: Server,
  },
  "PATCH /servers/{slug}": {
    summary: "Edit your server",
    access: "user",
    rate: "inspections",
    body: ServerChanges,
    response: Server,
  },
  "POST /servers/{slug}/refresh": {
    summary: "List your server's tools again",
    access: "user",
    rate: "inspections",
    response: Server,
  },
  "DELETE /servers/{slug}": { summary: "Delete your server", access: "user" },
  "POST /imports/parse": {
    summary: "Find the remote servers in a client's config file",
    access: "user",
    consumes: "*/*",
    response: ParsedImport,
  },
  "GET /links/{name}/socket": {
    summary: "Open the WebSocket of one of your links, with an API token",
    access: "user",
    rate: "inspections",
  },
  "PUT /links/{name}": {
    summary: "List the tools behind an open link, making its private draft the first time",
    access: "user",
    rate: "inspections",
    body: NewLink,
    response: Server,
  },
} satisfies RouteTable;
