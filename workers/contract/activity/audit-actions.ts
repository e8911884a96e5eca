// The web app imports this file at run time, so it must not load zod.

/**
 * Everything that the audit record can say happened. test/hardening/audited-routes.ts shows what writes each action, and
 * docs/activity.md lists them.
 */
export const AUDIT_ACTIONS = [
  "tool.called",
  "approval.decided",

  "server.registered",
  "server.changed",
  "server.transferred",
  "server.access_changed",
  "server.unpublished",
  "server.suspended",
  "server.reinstated",
  "server.deleted",
  "server.drifted",
  "server.offline",

  "review.requested",
  "review.withdrawn",
  "review.decided",
  "review.trial_started",
  "review.trial_ended",

  "toolbox.created",
  "toolbox.changed",
  "toolbox.deleted",
  "toolbox.server_added",
  "toolbox.server_removed",
  "toolbox.rules_changed",

  "credential.saved",
  "credential.erased",
  "model_key.saved",
  "model_key.deleted",

  "token.created",
  "token.revoked",
  "client.authorized",
  "client.revoked",

  "share.created",
  "share.revoked",

  "team.created",
  "team.changed",
  "team.deleted",
  "team.member_added",
  "team.member_changed",
  "team.member_removed",

  "user.signed_up",
  "user.signed_in",
  "user.password_changed",
  "user.reset_link_created",
  "user.role_changed",
  "user.changed",
  "user.deactivated",
  "user.reactivated",
  "user.deleted",
  "invitation.created",
  "invitation.withdrawn",

  "source.added",
  "source.removed",
  "webhook.created",
  "webhook.deleted",
  "backup.started",
  "backup.restored",
] as const;

export type AuditAction = (typeof AUDIT_ACTIONS)[number];
