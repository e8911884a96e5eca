import { createApi, defineRoute, validate } from "../api/define-route.ts";
import { deriveCipher, stepLabel } from "../contract/backup/cipher.ts";
import { STEP_LIMITS, STEP_SCHEMAS, type StepName } from "../contract/backup/steps.ts";
import { LIMITS } from "../contract/limits.ts";
import { API_ROUTES } from "../contract/routes/index.ts";
import { readRequestBody } from "../platform/body.ts";
import { apiError } from "../platform/errors.ts";
import { settingsOf } from "../platform/settings.ts";
import { claimStep, issueChallenge, requireSession, type Session } from "./sessions.ts";
import { STEP_HANDLERS } from "./steps.ts";

export const backupRoutes = createApi(API_ROUTES);

defineRoute(backupRoutes, "POST /backup/challenges", async ({ env }) => ({ challenge: await issueChallenge(env) }));

// A request that opens under the challenge's key is the proof that its sender has the secret. Nothing that crosses the
// network can stand in for that key, so whoever relays or records a session can neither read it nor add to it.
defineRoute(backupRoutes, "POST /backup/steps", async ({ c, env, query: { challenge, number, name } }) => {
  const session = await requireSession(env, challenge);
  const cipher = await deriveCipher(settingsOf(env).MADANG_SECRET, "session", challenge);
  const limit = session.purpose === "restore" ? STEP_LIMITS.bodyBytes : LIMITS.bodyBytes;
  const request = await cipher.open(stepLabel("request", number, name), await readRequestBody(c.req.raw, limit));
  if (!request) throw apiError("backup_secret_mismatch");
  await claimStep(env, session, number);
  if (!isStepName(name)) throw apiError("backup_step_unknown", { step: name });

  const output = await runStep(env, session, name, JSON.parse(new TextDecoder().decode(request)));
  const response = new Uint8Array(new TextEncoder().encode(JSON.stringify(output ?? {})));
  return new Response(await cipher.seal(stepLabel("response", number, name), response), {
    headers: { "content-type": "application/octet-stream" },
  });
});

function isStepName(name: string): name is StepName {
  return Object.hasOwn(STEP_HANDLERS, name);
}

function runStep<Name extends StepName>(env: Env, session: Session, name: Name, input: unknown): Promise<unknown> {
  const { needs, run } = STEP_HANDLERS[name];
  if (needs && needs !== session.purpose) throw apiError("backup_step_unknown", { step: name });
  return run(env, validate(STEP_SCHEMAS[name].input, input), session);
}
