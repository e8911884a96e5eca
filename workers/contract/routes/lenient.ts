import type { RouteKey } from "./declaration.ts";

/** The response header in which a lenient route names the body's fields that it did not know. */
export const IGNORED_FIELDS_HEADER = "Madang-Ignored-Fields";

/**
 * The routes that take a body with fields that they do not know, because the first release did. Every other route
 * refuses such a field, so no new route belongs here.
 */
export const LENIENT_ROUTES: ReadonlySet<RouteKey> = new Set<RouteKey>([
  "POST /sign-up/email",
  "POST /sign-in/email",
  "POST /sign-in/social",
  "POST /change-password",
  "POST /reset-password",
  "POST /setup",
  "PATCH /users/{id}",
  "POST /invitations",
  "POST /tokens",
  "POST /dialogues",
  "PATCH /dialogues/{id}",
  "POST /dialogues/{id}/turns",
  "POST /dialogues/{id}/answers",
  "PUT /model-keys/{provider}",
  "POST /model-keys/{provider}/test",
  "POST /gateway/requests/{id}/decision",
  "POST /servers",
  "PATCH /servers/{slug}",
  "POST /reviews/{id}/decision",
  "POST /servers/{slug}/suspend",
  "POST /inspections",
  "POST /servers/{slug}/tests/cases",
  "PUT /servers/{slug}/tests/cases/{id}",
  "POST /servers/{slug}/tests/runs",
  "PUT /links/{name}",
  "PUT /toolbox/{slug}",
  "POST /toolbox/{slug}/resources/read",
  "POST /toolbox/{slug}/prompts/get",
]);
