import { z } from "zod";
import { JsonObject, UserRef } from "../common.ts";
import { Credentials, KeyField } from "../credentials/auth.ts";
import { Problem } from "../errors.ts";
import type { Reason } from "../reasons/explain.ts";

/** Which of a server's tool calls need the user's approval. `writes` means those of tools that are not read-only. */
export const ApprovalMode = z.enum(["writes", "always", "never"]);
export type ApprovalMode = z.infer<typeof ApprovalMode>;

export const ToolRule = z.enum(["allow", "ask", "off"]);
export type ToolRule = z.infer<typeof ToolRule>;

/** Rules by tool name. A tool without a rule follows the binding's `approval`. */
export const ToolRules = z.record(z.string(), ToolRule);
export type ToolRules = z.infer<typeof ToolRules>;

/** Whose credential an item uses: each caller's `own`, or the one that the toolbox's team has `shared`. */
export const CredentialMode = z.enum(["own", "shared"]);
export type CredentialMode = z.infer<typeof CredentialMode>;

/** Why a server can no longer be used. */
export const Unavailability = z.object({
  reason: z.enum(["deleted", "suspended", "unpublished"]),
  message: z.string(),
});
export type Unavailability = z.infer<typeof Unavailability>;

/**
 * What a server made of a credential. `unconfirmed` means that it answered, but also answers without the credential.
 * `untried` means that it has not been asked, or did not answer. `problem` says why one was refused or not tried.
 */
export const Verdict = z.object({
  status: z.enum(["accepted", "refused", "unconfirmed", "untried"]),
  problem: Problem.nullable(),
});
export type Verdict = z.infer<typeof Verdict>;

/** An item of a user's toolbox: a server, with that user's settings for it. */
export const Binding = z
  .object({
    server: z.string(),
    name: z.string(),
    iconUrl: z.string().nullable(),
    toolCount: z.number().int(),
    enabled: z.boolean(),
    /** `auth` and `verdict` are about this credential. */
    credential: CredentialMode,
    /** Who stored a shared credential. Only the team's owners are told. */
    storedBy: UserRef.nullable(),
    /** `ready` means that nothing is left for the user to enter. Whether the server accepts it is in `verdict`. */
    auth: z.enum(["ready", "required"]),
    /** This is null unless the user has a whole credential for the server. */
    verdict: Verdict.nullable(),
    /**
     * This is also `oauth` for a server that is listed as needing no authentication, but has since asked for a sign-in.
     */
    authType: z.enum(["none", "header", "query", "oauth"]),
    /** Whether an `oauth` server is given a client's id with its secret or private key, in place of a sign-in. */
    takesClient: z.boolean(),
    /** The headers to ask the user for, when `authType` is `header`. */
    headers: KeyField.array(),
    /** The query parameters to ask the user for. */
    parameters: KeyField.array(),
    approval: ApprovalMode,
    tools: ToolRules,
    /** What the server offered besides tools when it was last listed. */
    offers: z.object({ resources: z.boolean(), prompts: z.boolean() }),
    /**
     * This is set for a server that can no longer be used. Its tools are not offered, and the item can only be removed.
     */
    unavailable: Unavailability.nullable(),
  })
  .meta({ id: "Binding" });
export type Binding = z.infer<typeof Binding>;

export const CheckedBinding = Binding.extend({ online: z.boolean(), problem: Problem.nullable() });
export type CheckedBinding = z.infer<typeof CheckedBinding>;

/** This is not a `z.record`, which would silently drop the rule of a tool named `__proto__`. */
const RuleChanges = z
  .custom<Record<string, ToolRule | null>>(
    (value) => JsonObject.safeParse(value).success,
    "not_an_object" satisfies Reason,
  )
  .superRefine((rules, context) => {
    for (const [name, rule] of Object.entries(rules)) {
      if (name.length > 1000) context.addIssue({ code: "custom", message: "tool_name_too_long" satisfies Reason });
      else if (!ToolRule.nullable().safeParse(rule).success) {
        context.addIssue({ code: "custom", path: [name], message: "bad_tool_rule" satisfies Reason });
      }
    }
  })
  .meta({
    type: "object",
    description: "Merged into the stored rules. Null removes a tool's rule.",
    additionalProperties: { enum: [...ToolRule.options, null] },
  });

export const BindingChanges = z.object({
  enabled: z.boolean().optional(),
  credentials: Credentials.optional(),
  approval: ApprovalMode.optional(),
  tools: RuleChanges.optional(),
});
export type BindingChanges = z.infer<typeof BindingChanges>;

/** `PUT /toolboxes/{toolbox}/servers/{slug}`. The `credentials` of a `shared` item are the team's. */
export const ItemChanges = BindingChanges.extend({ credential: CredentialMode.optional() });
export type ItemChanges = z.infer<typeof ItemChanges>;

export const ResourceRequest = z.object({ uri: z.string().min(1).max(8000) });

export const AuthorizeQuery = z.object({
  /** The path on this site to return to after the sign-in. Anything else is read as `/`. */
  returnTo: z.string().max(2000).optional(),
});

/**
 * The `error` that a failed sign-in adds to `returnTo`. An `error_description` may give the cause, with its
 * `error_reason` and, as JSON, its `error_values`.
 */
export const SignInError = z.enum([
  "start_failed",
  "access_denied",
  "invalid_state",
  "issuer_mismatch",
  "token_failed",
  // This one ends a client's sign-in to the gateway, and not a user's to a server.
  "client_refused",
]);
export type SignInError = z.infer<typeof SignInError>;

/** Returns the path, from the site's root, of the redirect URI to register with a server's OAuth provider. */
export function callbackPath(slug: string): string {
  return `/oauth/callback/${slug}`;
}
