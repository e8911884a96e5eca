import { createApi, defineRoute } from "../../api/define-route.ts";
import { API_ROUTES } from "../../contract/routes/index.ts";
import { findServer } from "../listings/listings.ts";
import { listReviewLog } from "./log.ts";
import { listReviews, readReview } from "./queue.ts";
import { decideReview, endTrial, startTrial, withdrawReview } from "./reviews.ts";
import { listSuspensions, reinstateServer, suspendServer, unpublishServer } from "./suspension.ts";

export const reviewRoutes = createApi(API_ROUTES);

defineRoute(reviewRoutes, "DELETE /servers/{slug}/review", ({ env, principal, params }) =>
  withdrawReview(env, params.slug, principal),
);

defineRoute(reviewRoutes, "GET /reviews", ({ env, principal, query }) => listReviews(env, principal, query));

defineRoute(reviewRoutes, "GET /reviews/{id}", ({ env, principal, params }) => readReview(env, params.id, principal));

defineRoute(reviewRoutes, "POST /reviews/{id}/decision", ({ env, principal, params, body }) =>
  decideReview(env, params.id, principal, body),
);

defineRoute(reviewRoutes, "PUT /reviews/{id}/trial", ({ env, principal, params }) =>
  startTrial(env, params.id, principal),
);

defineRoute(reviewRoutes, "DELETE /reviews/{id}/trial", ({ env, principal, params }) =>
  endTrial(env, params.id, principal),
);

defineRoute(reviewRoutes, "POST /servers/{slug}/unpublish", ({ env, principal, params }) =>
  unpublishServer(env, params.slug, principal),
);

defineRoute(reviewRoutes, "POST /servers/{slug}/suspend", ({ env, principal, params, body }) =>
  suspendServer(env, params.slug, principal, body.note),
);

defineRoute(reviewRoutes, "POST /servers/{slug}/reinstate", ({ env, principal, params }) =>
  reinstateServer(env, params.slug, principal),
);

defineRoute(reviewRoutes, "GET /suspensions", ({ env, query }) => listSuspensions(env, query));

defineRoute(reviewRoutes, "GET /servers/{slug}/log", async ({ env, principal, params, query }) => {
  const { server } = await findServer(env, principal, "server.readLog", params.slug);
  return listReviewLog(env, query, server.id);
});

defineRoute(reviewRoutes, "GET /review-log", ({ env, query }) => listReviewLog(env, query));
