import { expectSuccess, publish, registerDraft } from "../../support/market.ts";
import { button } from "../visit.ts";
import { ECHO, type RowContext, type WriteRow } from "./row.ts";

async function draftInReview({ user }: RowContext) {
  const draft = await registerDraft(user, ECHO);
  const { id } = await expectSuccess(user.post(`${draft.path}/review`));
  return { ...draft, reviewPath: `/reviews/${id}` };
}

async function publishedServer({ user, admin }: RowContext) {
  const draft = await registerDraft(user, ECHO, { name: `Server ${user.id}` });
  await publish(user, await admin(), draft.slug);
  return draft;
}

export const REVIEW_ROWS: WriteRow[] = [
  {
    name: "ask for review",
    routes: ["POST /servers/{slug}/review"],
    arrange: async ({ user }) => ({
      path: `${(await registerDraft(user, ECHO)).path}/manage`,
      press: "Ask for review",
    }),
  },
  {
    name: "withdraw a request for review",
    routes: ["DELETE /servers/{slug}/review"],
    arrange: async (context) => ({
      path: `${(await draftInReview(context)).path}/manage`,
      press: "Withdraw the request",
    }),
  },
  {
    name: "try a revision",
    routes: ["PUT /reviews/{id}/trial"],
    arrange: async (context) => ({
      visitor: await context.admin(),
      path: (await draftInReview(context)).reviewPath,
      press: "Try this revision",
    }),
  },
  {
    name: "stop trying a revision",
    routes: ["DELETE /reviews/{id}/trial"],
    async arrange(context) {
      const [visitor, { reviewPath }] = [await context.admin(), await draftInReview(context)];
      await visitor.put(`${reviewPath}/trial`);
      return { visitor, path: reviewPath, press: "Stop trying" };
    },
  },
  {
    name: "decide a review",
    routes: ["POST /reviews/{id}/decision"],
    trait: "reloads",
    arrange: async (context) => ({
      visitor: await context.admin(),
      path: (await draftInReview(context)).reviewPath,
      typed: { "Note to the owner": "Say more." },
      press: "Reject",
    }),
  },
  {
    name: "unpublish",
    routes: ["POST /servers/{slug}/unpublish"],
    arrange: async (context) => ({
      path: `${(await publishedServer(context)).path}/manage`,
      open: ["Unpublish"],
      press: "Unpublish",
    }),
  },
  {
    name: "suspend",
    routes: ["POST /servers/{slug}/suspend"],
    trait: "reloads",
    arrange: async (context) => ({
      visitor: await context.admin(),
      path: `${(await publishedServer(context)).path}/moderation`,
      open: ["Suspend"],
      typed: { "Note to the owner": "It sends spam." },
      press: "Suspend",
    }),
  },
  {
    name: "reinstate",
    routes: ["POST /servers/{slug}/reinstate"],
    async arrange(context) {
      const [visitor, { path }] = [await context.admin(), await publishedServer(context)];
      await visitor.post(`${path}/suspend`, { note: "Spam" });
      return {
        visitor,
        path: "/reviews/suspended",
        open: [(page) => button(page, "Reinstate").first().click()],
        press: "Reinstate",
      };
    },
  },
];
