import { hasRole } from "../../access/principal.ts";
import { createApi, defineRoute } from "../../api/define-route.ts";
import { PageQuery, pageOf } from "../../contract/common.ts";
import {
  LogEntry,
  NewSuspension,
  Review,
  ReviewDecision,
  ReviewDetail,
  ReviewQuery,
  Suspension,
} from "../../contract/reviews.ts";
import { findOwnServer, findVisibleServer } from "../listings.ts";
import { listReviewLog } from "./log.ts";
import { listReviews, readReview } from "./queue.ts";
import { decideReview, endTrial, requestReview, startTrial, withdrawReview } from "./reviews.ts";
import { listSuspensions, reinstateServer, suspendServer, unpublishServer } from "./suspension.ts";

export const reviewRoutes = createApi();

defineRoute(
  reviewRoutes,
  {
    method: "post",
    path: "/servers/{slug}/review",
    summary: "Ask for a review of your server's latest revision",
    access: "user",
    rate: "inspections",
    status: 201,
    response: Review,
  },
  ({ env, principal, params }) => requestReview(env, params.slug, principal.user),
);

defineRoute(
  reviewRoutes,
  { method: "delete", path: "/servers/{slug}/review", summary: "Withdraw your pending review", access: "user" },
  ({ env, principal, params }) => withdrawReview(env, params.slug, principal.user),
);

defineRoute(
  reviewRoutes,
  {
    method: "get",
    path: "/reviews",
    summary: "List reviews",
    access: "reviewer",
    query: ReviewQuery,
    response: pageOf(Review),
  },
  ({ env, principal, query }) => listReviews(env, principal.user, query),
);

defineRoute(
  reviewRoutes,
  {
    method: "get",
    path: "/reviews/{id}",
    summary: "Read a review with its findings and its diff, as a reviewer or the owner",
    access: "user",
    response: ReviewDetail,
  },
  ({ env, principal, params }) => readReview(env, params.id, principal.user),
);

defineRoute(
  reviewRoutes,
  {
    method: "post",
    path: "/reviews/{id}/decision",
    summary: "Approve or reject a revision",
    access: "reviewer",
    body: ReviewDecision,
    response: Review,
  },
  ({ env, principal, params, body }) => decideReview(env, params.id, principal.user, body),
);

defineRoute(
  reviewRoutes,
  {
    method: "put",
    path: "/reviews/{id}/trial",
    summary: "Get the pending revision wherever you use the server",
    access: "reviewer",
    response: Review,
  },
  ({ env, principal, params }) => startTrial(env, params.id, principal.user),
);

defineRoute(
  reviewRoutes,
  { method: "delete", path: "/reviews/{id}/trial", summary: "Stop trying a pending revision", access: "reviewer" },
  ({ env, principal, params }) => endTrial(env, params.id, principal.user),
);

defineRoute(
  reviewRoutes,
  {
    method: "post",
    path: "/servers/{slug}/unpublish",
    summary: "Take your server out of the market",
    access: "user",
    status: 204,
  },
  ({ env, principal, params }) => unpublishServer(env, params.slug, principal.user),
);

defineRoute(
  reviewRoutes,
  {
    method: "post",
    path: "/servers/{slug}/suspend",
    summary: "Suspend a published server",
    access: "reviewer",
    body: NewSuspension,
    status: 204,
  },
  ({ env, principal, params, body }) => suspendServer(env, params.slug, principal.user, body.note),
);

defineRoute(
  reviewRoutes,
  {
    method: "post",
    path: "/servers/{slug}/reinstate",
    summary: "Publish a suspended server again",
    access: "reviewer",
    status: 204,
  },
  ({ env, principal, params }) => reinstateServer(env, params.slug, principal.user),
);

defineRoute(
  reviewRoutes,
  {
    method: "get",
    path: "/suspensions",
    summary: "List the suspended servers",
    access: "reviewer",
    query: PageQuery,
    response: pageOf(Suspension),
  },
  ({ env, query }) => listSuspensions(env, query),
);

defineRoute(
  reviewRoutes,
  {
    method: "get",
    path: "/servers/{slug}/log",
    summary: "Read who did what to a server, as a reviewer or the owner",
    access: "user",
    query: PageQuery,
    response: pageOf(LogEntry),
  },
  async ({ env, principal, params, query }) => {
    const find = hasRole(principal.user, "reviewer") ? findVisibleServer : findOwnServer;
    return listReviewLog(env, query, (await find(env, params.slug, principal.user)).id);
  },
);

defineRoute(
  reviewRoutes,
  {
    method: "get",
    path: "/review-log",
    summary: "Read who did what in the whole market",
    access: "reviewer",
    query: PageQuery,
    response: pageOf(LogEntry),
  },
  ({ env, query }) => listReviewLog(env, query),
);
