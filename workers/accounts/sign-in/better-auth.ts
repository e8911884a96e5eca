import { drizzleAdapter } from "better-auth/adapters/drizzle";
import { APIError, addOAuthServerContext, createAuthMiddleware, getOAuthState } from "better-auth/api";
import { type BetterAuthOptions, betterAuth } from "better-auth/minimal";
import { genericOAuth } from "better-auth/plugins/generic-oauth";
import { eq, notExists } from "drizzle-orm";
import type { UserPrincipal } from "../../access/principal.ts";
import { isOwnedBy } from "../../access/sql.ts";
import { auditStatement, inBrowser } from "../../audit/entries.ts";
import type { ResetLink } from "../../contract/accounts.ts";
import { explain } from "../../contract/reasons/explain.ts";
import { randomToken } from "../../platform/bytes.ts";
import { logFailure } from "../../platform/errors.ts";
import { seal, unseal } from "../../platform/secrets/seal.ts";
import { settingsOf } from "../../platform/settings.ts";
import { commitBatch, database } from "../../platform/storage/database.ts";
import { truncate } from "../../platform/text.ts";
import { COOKIE_PREFIX } from "../identify.ts";
import { ownOriginOf, ownOrigins } from "../origins.ts";
import { logins, sessions, users, verifications } from "../tables.ts";
import { applyGroups, groupsIn } from "../teams/groups.ts";
import { deleteResetLinksStatement } from "../users.ts";
import {
  ADMISSION_ERRORS,
  type AdmissionError,
  authorizeSignIn,
  authorizeSignUp,
  recordRefusedSignIn,
} from "./admission.ts";
import { makeRoomForSessionStatement } from "./sessions.ts";
import { configuredProviders } from "./sign-in-providers.ts";

const DAY_SECONDS = 86_400;
const INVITE_CONTEXT = ["invitation"];

/** Madang uses a provider only to learn who someone is, so it stores none of the provider's tokens. */
const NO_TOKENS = { accessToken: null, refreshToken: null, idToken: null };

/** What the OIDC provider has said in the present request. It passes from the provider's hook to the session's. */
interface ProviderClaims {
  groups?: string[];
}

/** Handles one request to /api/auth. `provider` is the sign-in provider that the request concerns, if any. */
export function handleAuthRequest(env: Env, request: Request, provider?: string): Promise<Response> {
  const claims: ProviderClaims = {};
  return betterAuth({
    ...coreOptions(env, claims, provider),
    ...providerOptions(env, provider, claims),
    baseURL: ownOriginOf(env, request),
  }).handler(request);
}

/** Makes a password-reset link, which replaces the user's earlier ones. Madang sends no mail: an admin passes it on. */
export async function issueResetLink(env: Env, admin: UserPrincipal, userId: string): Promise<ResetLink> {
  const { internalAdapter } = await betterAuth(coreOptions(env)).$context;
  const token = randomToken();
  const expiresAt = new Date(Date.now() + DAY_SECONDS * 1000);
  await commitBatch(env, [
    deleteResetLinksStatement(env, userId),
    auditStatement(env, admin, { action: "user.reset_link_created", subject: userId }),
  ]);
  const link = {
    identifier: `reset-password:${token}`,
    value: userId,
    expiresAt,
    issuedBy: admin.user.id,
  };
  await internalAdapter.createVerificationValue(link);
  return { url: `${settingsOf(env).PUBLIC_URL}/reset-password?token=${token}`, expiresAt: expiresAt.toISOString() };
}

/** Records a new password, and voids the reset links that were made for the old one. */
function notePasswordChange(env: Env, userId: string, provenBy: "password" | "reset_link"): Promise<void> {
  return commitBatch(env, [
    deleteResetLinksStatement(env, userId),
    auditStatement(env, inBrowser(userId), { action: "user.password_changed", subject: userId, detail: provenBy }),
  ]);
}

/** A user's first login completes their sign-up. A later one only links another way to sign in. */
function recordSignUp(env: Env, userId: string): Promise<void> {
  const where = notExists(database(env).select().from(logins).where(isOwnedBy(logins.userId, userId)));
  return commitBatch(env, [auditStatement(env, inBrowser(userId), { action: "user.signed_up" }, { where })]);
}

function refuse(code: AdmissionError | null): void {
  if (!code) return;
  const { message } = explain(ADMISSION_ERRORS[code]);
  throw new APIError(code === "ACCOUNT_DEACTIVATED" ? "UNAUTHORIZED" : "FORBIDDEN", { code, message });
}

function coreOptions(env: Env, claims: ProviderClaims = {}, provider?: string): BetterAuthOptions {
  const { MADANG_SECRET, PUBLIC_URL } = settingsOf(env);
  return {
    baseURL: PUBLIC_URL,
    secret: MADANG_SECRET,
    trustedOrigins: ownOrigins(env),
    database: drizzleAdapter(database(env), {
      provider: "sqlite",
      schema: { user: users, session: sessions, account: logins, verification: verifications },
    }),
    emailAndPassword: {
      enabled: true,
      revokeSessionsOnPasswordReset: true,
      onPasswordReset: ({ user }) => notePasswordChange(env, user.id, "reset_link"),
    },
    session: { expiresIn: 30 * DAY_SECONDS },
    verification: { storeIdentifier: "hashed", additionalFields: { issuedBy: { type: "string", required: false } } },
    // Two sign-in methods with the same email address are linked only when the address is verified on both sides.
    account: { updateAccountOnSignIn: false, accountLinking: { requireLocalEmailVerified: true } },
    advanced: {
      cookiePrefix: COOKIE_PREFIX,
      ipAddress: { disableIpTracking: true },
      // Left unset, this depends on NODE_ENV.
      disableOriginCheck: false,
    },
    rateLimit: { enabled: false },
    telemetry: { enabled: false },
    onAPIError: { throw: true, errorURL: "/sign-in" },
    logger: {
      level: "error",
      // better-auth's own logger prints whole errors, and the error of a failed query quotes its values.
      log: (_level, message, cause) =>
        logFailure("Sign-in failed", cause instanceof Error ? cause : message.split("\n")[0]),
    },
    hooks: {
      before: createAuthMiddleware(async ({ path, body }) => {
        if (path !== "/sign-in/social" || !body.invite) return;
        // The invitation is sealed, because it is stored in D1 while the user is at the provider and may be the setup
        // token.
        await addOAuthServerContext({ invite: await seal(settingsOf(env), INVITE_CONTEXT, body.invite) });
      }),
      after: createAuthMiddleware(async ({ path, body, context: { returned } }) => {
        const isWrong = returned instanceof APIError && returned.body?.code === "INVALID_EMAIL_OR_PASSWORD";
        if (path !== "/sign-in/email" || !isWrong) return;
        await recordRefusedSignIn(env, eq(users.email, body.email.toLowerCase()), "wrong_password");
      }),
    },
    databaseHooks: {
      user: {
        create: {
          // Every new account passes here, whichever way it signs up.
          before: async ({ email, emailVerified, name }, context) => {
            const invite: unknown = context?.body?.invite ?? (await inviteFromOAuthState(env));
            const applicant = { email, emailVerified, withPassword: context?.path === "/sign-up/email" };
            refuse(
              await authorizeSignUp(env, { ...applicant, invite: typeof invite === "string" ? invite : undefined }),
            );
            return { data: { name: truncate(name.trim() || email.replace(/@.*/, ""), 100), image: null } };
          },
        },
      },
      session: {
        create: {
          // Every sign-in passes here. better-auth stores the session by itself, so the entry is written first.
          before: async ({ userId }, context) => {
            const refusal = await authorizeSignIn(env, userId, context?.path === "/sign-in/email");
            if (refusal) await recordRefusedSignIn(env, eq(users.id, userId), ADMISSION_ERRORS[refusal]);
            refuse(refusal);
            if (claims.groups) await applyGroups(env, userId, claims.groups);
            await commitBatch(env, [
              makeRoomForSessionStatement(env, userId),
              auditStatement(env, inBrowser(userId), { action: "user.signed_in", detail: provider ?? "password" }),
            ]);
          },
        },
      },
      account: {
        create: {
          before: async ({ userId }) => {
            await recordSignUp(env, userId);
            return { data: NO_TOKENS };
          },
        },
        update: {
          // This runs once the current password has been checked, and before the new one is stored.
          before: async (_login, context) => {
            const user = context?.path === "/change-password" && context.context.session?.user;
            if (user) await notePasswordChange(env, user.id, "password");
          },
        },
      },
    },
  };
}

async function inviteFromOAuthState(env: Env): Promise<string | null> {
  const sealed: unknown = (await getOAuthState())?.serverContext?.invite;
  return typeof sealed === "string" ? unseal(settingsOf(env), INVITE_CONTEXT, sealed) : null;
}

/** Only the provider in use is configured, because OIDC discovery makes a request that must not delay the others. */
function providerOptions(env: Env, provider: string | undefined, claims: ProviderClaims): BetterAuthOptions {
  const settings = settingsOf(env);
  const client = configuredProviders(settings).find(({ id }) => id === provider);
  if (!client) return {};
  const { id, clientId, clientSecret } = client;
  if (id === "kakao") {
    // Kakao refuses the whole request, with KOE205, if it names a scope that the app has not enabled.
    const scopes = { disableDefaultScope: true, scope: ["account_email"] };
    return { socialProviders: { kakao: { clientId, clientSecret, ...scopes } } };
  }
  if (id !== "oidc") return { socialProviders: { [id]: { clientId, clientSecret } } };
  const oidc = {
    providerId: id,
    clientId,
    clientSecret,
    discoveryUrl: `${settings.OIDC_ISSUER?.replace(/\/$/, "")}/.well-known/openid-configuration`,
    scopes: settings.OIDC_SCOPES.split(/[\s,]+/).filter(Boolean),
    authentication: clientSecret ? ("basic" as const) : undefined,
    requireIdTokenVerification: true,
    mapProfileToUser(profile: Record<string, unknown>) {
      claims.groups = groupsIn(profile, settings.OIDC_GROUPS_CLAIM);
      return {};
    },
  };
  return { plugins: [genericOAuth({ config: [oidc] })] };
}
