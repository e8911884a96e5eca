import { z } from "zod";
import { PasswordChange, PasswordReset, SignIn, SignUp, SocialSignIn } from "../../accounts.ts";
import type { RouteTable } from "../declaration.ts";

/**
 * The better-auth endpoints that Madang serves under /api/auth. Its other endpoints are not exposed. All are `public`,
 * because better-auth itself checks the session where one is needed.
 */
export const SIGN_IN_ROUTES = {
  "POST /sign-up/email": { summary: "Create an account", access: "public", rate: "sign-ins", body: SignUp },
  "POST /sign-in/email": { summary: "Sign in with a password", access: "public", rate: "sign-ins", body: SignIn },
  "POST /change-password": {
    summary: "Change your password",
    access: "public",
    rate: "sign-ins",
    body: PasswordChange,
  },
  "POST /reset-password": {
    summary: "Set a password with the token of a reset link",
    access: "public",
    rate: "sign-ins",
    body: PasswordReset,
  },
  "POST /sign-in/social": {
    summary: "Start a sign-in at an identity provider",
    access: "public",
    rate: "sign-ins",
    body: SocialSignIn,
    response: z.object({ url: z.string() }),
  },
  "GET /callback/{provider}": { summary: "Finish a sign-in at an identity provider", access: "public", status: 302 },
  "GET /get-session": { summary: "Read the session of the cookie", access: "public" },
  "POST /sign-out": { summary: "End the session of the cookie", access: "public", rate: "none" },
} satisfies RouteTable;
