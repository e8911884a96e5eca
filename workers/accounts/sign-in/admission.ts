import { and, not, type SQL } from "drizzle-orm";
import { access } from "../../access/access.ts";
import { ANONYMOUS } from "../../access/principal.ts";
import { auditStatement } from "../../audit/entries.ts";
import type { User } from "../../contract/accounts.ts";
import type { Reason } from "../../contract/reasons/explain.ts";
import { settingsOf } from "../../platform/settings.ts";
import { commitBatch } from "../../platform/storage/database.ts";
import { IS_RESTORING, isRestoring } from "../../platform/storage/restore-lock.ts";
import { findActiveUser } from "../principals.ts";
import { users } from "../tables.ts";
import { needsSetup } from "../users.ts";
import { redeemInvitation } from "./invitations.ts";
import { isSetupToken } from "./setup.ts";

/** The reason of each refusal, by the code that better-auth's clients read. */
export const ADMISSION_ERRORS = {
  SIGNUP_CLOSED: "sign_up_closed",
  INVITATION_REQUIRED: "invitation_required",
  INVITATION_INVALID: "invitation_invalid",
  PROVIDER_REQUIRED: "provider_required",
  DOMAIN_NOT_ALLOWED: "domain_not_allowed",
  PASSWORDS_OFF: "passwords_off",
  ACCOUNT_DEACTIVATED: "account_deactivated",
  RESTORE_UNFINISHED: "restore_unfinished",
} as const;

export type AdmissionError = keyof typeof ADMISSION_ERRORS;

interface Applicant {
  email: string;
  /** Whether a provider has verified the address. */
  emailVerified: boolean;
  withPassword: boolean;
  invite: string | undefined;
}

/** Returns why someone may not sign up, or null if they may. A valid invitation is redeemed in the process. */
export async function authorizeSignUp(env: Env, applicant: Applicant): Promise<AdmissionError | null> {
  const { email, emailVerified, withPassword, invite } = applicant;
  const { SIGNUP, SIGNUP_DOMAINS } = settingsOf(env);
  if (await isRestoring(env)) return "RESTORE_UNFINISHED";
  if (invite && (await isSetupToken(env, invite)) && (await needsSetup(env))) return null;
  if (SIGNUP === "closed") return "SIGNUP_CLOSED";
  if (SIGNUP === "sso" && withPassword) return "PROVIDER_REQUIRED";
  if (invite && (await redeemInvitation(env, email, invite))) return null;

  const limitsDomains = SIGNUP_DOMAINS.length > 0;
  const isOfDomain = emailVerified && SIGNUP_DOMAINS.some((domain) => email.toLowerCase().endsWith(`@${domain}`));
  if (limitsDomains ? isOfDomain : SIGNUP !== "invite") return null;
  if (invite) return "INVITATION_INVALID";
  return limitsDomains ? "DOMAIN_NOT_ALLOWED" : "INVITATION_REQUIRED";
}

/** Returns why a user who has proved who they are gets no session, or null if they get one. */
export async function authorizeSignIn(env: Env, userId: string, withPassword: boolean): Promise<AdmissionError | null> {
  const found = await findActiveUser(env, userId);
  if (!found) return (await isRestoring(env)) ? "RESTORE_UNFINISHED" : "ACCOUNT_DEACTIVATED";
  // Whoever signed up with the setup token is no admin until they have finished the setup.
  return !withPassword || mayUsePassword(env, found.user) || (await needsSetup(env)) ? null : "PASSWORDS_OFF";
}

/** Records a sign-in that was refused. One for an address without an account leaves no entry. */
export function recordRefusedSignIn(env: Env, ofUser: SQL, reason: Reason): Promise<void> {
  const fact = { action: "user.signed_in", outcome: "denied", subject: users.id, detail: reason } as const;
  // During a restore, the entry would take the position of one that is still to come.
  const where = and(ofUser, not(IS_RESTORING));
  return commitBatch(env, [auditStatement(env, ANONYMOUS, fact, { from: users, where })]);
}

export function mayUsePassword(env: Env, user: User): boolean {
  const passwordsOn = settingsOf(env).SIGNUP !== "sso";
  return access({ user, teams: {}, via: { type: "cookie" } }, "password.use", { passwordsOn }).allowed;
}
