import { expectSuccess, publish, registerDraft } from "../../support/market.ts";
import { ECHO, type WriteRow } from "./row.ts";

const PASSWORD = "a new password";

export const ACCOUNT_ROWS: WriteRow[] = [
  {
    name: "setup",
    routes: ["POST /setup"],
    trait: "leaves",
    arrange: ({ product, founder }) => ({
      visitor: founder,
      path: "/setup",
      typed: { "Setup token": product.setupToken },
      secret: ["Setup token"],
      press: "Become the admin",
    }),
  },
  {
    name: "sign up",
    routes: ["POST /sign-up/email"],
    trait: "leaves",
    arrange: ({ product }) => ({
      visitor: product,
      path: "/sign-up",
      typed: { Name: "Newcomer", Email: "newcomer@example.com", Password: PASSWORD },
      secret: ["Password"],
      press: "Create account",
    }),
  },
  {
    name: "sign in",
    routes: ["POST /sign-in/email"],
    trait: "leaves",
    arrange: ({ product, user }) => ({
      visitor: product,
      path: "/sign-in",
      typed: { Email: user.email, Password: user.password },
      secret: ["Password"],
      press: "Sign in",
    }),
  },
  {
    name: "sign in at a provider",
    routes: ["POST /sign-in/social"],
    trait: "leaves",
    arrange: ({ product }) => ({
      visitor: product,
      path: "/sign-in",
      open: [(page) => page.route(/\/auth\?/, (route) => route.fulfill({ body: "The provider" }))],
      press: "Continue with Single sign-on",
    }),
  },
  {
    name: "sign out",
    routes: ["POST /sign-out"],
    trait: "leaves",
    arrange: () => ({ path: "/mine", open: ["Account"], press: "Sign out" }),
  },
  {
    name: "reset a password",
    routes: ["POST /reset-password"],
    async arrange({ product, user, admin }) {
      const { url } = await expectSuccess((await admin()).post(`/users/${user.id}/password-reset`));
      return {
        visitor: product,
        path: url,
        typed: { "New password": PASSWORD },
        secret: ["New password"],
        press: "Set password",
      };
    },
  },
  {
    name: "change a password",
    routes: ["POST /change-password"],
    arrange: ({ user }) => ({
      path: "/settings/account",
      typed: { "Current password": user.password, "New password": PASSWORD },
      secret: ["Current password", "New password"],
      press: "Change password",
    }),
  },
  {
    name: "delete an account",
    routes: ["DELETE /me"],
    trait: "leaves",
    arrange: ({ user }) => ({
      path: "/settings/account",
      open: ["Delete account"],
      typed: { email: user.email },
      press: "Delete account",
    }),
  },
  {
    name: "mark the notifications as read",
    routes: ["POST /notifications/read"],
    async arrange({ user, admin }) {
      await publish(user, await admin(), (await registerDraft(user, ECHO, { description: "It echoes" })).slug);
      return { path: "/mine", open: [/^Notifications/], press: "Mark all as read" };
    },
  },
];
