import { PageQuery, pageOf } from "../../common.ts";
import {
  LogEntry,
  NewSuspension,
  Review,
  ReviewDecision,
  ReviewDetail,
  ReviewQuery,
  Suspension,
} from "../../market/reviews.ts";
import type { RouteTable } from "../declaration.ts";

/** The routes that publish, review and suspend servers. */
export const REVIEW_ROUTES = {
  "POST /servers/{slug}/review": {
    summary: "Ask for a review of your server's latest revision",
    access: "user",
    rate: "inspections",
    status: 201,
    response: Review,
  },
  "DELETE /servers/{slug}/review": { summary: "Withdraw your pending review", access: "user" },
  "GET /reviews": { summary: "List reviews", access: "reviewer", query: ReviewQuery, response: pageOf(Review) },
  "GET /reviews/{id}": {
    summary: "Read a review with its findings and its diff, as a reviewer or the owner",
    access: "user",
    response: ReviewDetail,
  },
  "POST /reviews/{id}/decision": {
    summary: "Approve or reject a revision",
    access: "reviewer",
    body: ReviewDecision,
    response: Review,
  },
  "PUT /reviews/{id}/trial": {
    summary: "Get the pending revision wherever you use the server",
    access: "reviewer",
    response: Review,
  },
  "DELETE /reviews/{id}/trial": { summary: "Stop trying a pending revision", access: "reviewer" },
  "POST /servers/{slug}/unpublish": { summary: "Take your server out of the market", access: "user", status: 204 },
  "POST /servers/{slug}/suspend": {
    summary: "Suspend a published server",
    access: "reviewer",
    body: NewSuspension,
    status: 204,
  },
  "POST /servers/{slug}/reinstate": { summary: "Publish a suspended server again", access: "reviewer", status: 204 },
  "GET /suspensions": {
    summary: "List the suspended servers",
    access: "reviewer",
    query: PageQuery,
    response: pageOf(Suspension),
  },
  "GET /servers/{slug}/log": {
    summary: "Read who did what to a server, as a reviewer or the owner",
    access: "user",
    query: PageQuery,
    response: pageOf(LogEntry),
  },
  "GET /review-log": {
    summary: "Read who did what in the whole market",
    access: "reviewer",
    query: PageQuery,
    response: pageOf(LogEntry),
  },
} satisfies RouteTable;
