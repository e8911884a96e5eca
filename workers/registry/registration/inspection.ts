import type { Auth, Credentials } from "../../contract/auth.ts";
import type { Inspection, NewInspection, ServerInfo } from "../../contract/inspections.ts";
import { type InspectionResult, inspect } from "../../mcp/inspection/inspect.ts";
import { ApiError } from "../../platform/errors.ts";
import { runChecks } from "../checks/findings.ts";
import { createEndpoint, toPublicUrl, toStoredUrl } from "../endpoint.ts";
import type { HealthObservation } from "../health/health.ts";
import type { RevisionContent } from "../revisions/revisions.ts";
import { hashOffer } from "../revisions/snapshots.ts";
import { parseDeclaredAuth } from "./declared-auth.ts";

/** Inspects the server at a stored URL. A problem is part of the answer, and is not thrown. */
export async function inspectServer(env: Env, url: string, headers?: Credentials): Promise<InspectionResult> {
  return inspect({ ...createEndpoint(env, url), headers });
}

/** Inspects a URL that a user typed, and checks its tools, without registering anything. */
export async function inspectUrl(env: Env, input: NewInspection): Promise<Inspection> {
  const url = toStoredUrl(env, input.url);
  const inspected = await inspectServer(env, url, parseDeclaredAuth(env, input).credentials);
  const { ok, problem, stages, protocol, serverInfo, instructions, auth, tools } = inspected;
  return {
    ok,
    url: toPublicUrl(env, url),
    problem,
    stages,
    protocolVersion: protocol?.version ?? null,
    serverInfo,
    instructions,
    auth,
    tools,
    findings: ok ? await runChecks(env, { url, instructions, tools, omissions: inspected.findings }) : [],
  };
}

/** What an inspection learned of a server that can be registered. */
export interface ListingInspection {
  auth: Auth;
  serverInfo: ServerInfo | null;
  /** This is null when the server shows its tools only to a user who has connected. */
  offer: Pick<RevisionContent, "instructions" | "tools" | "protocol" | "omissions"> | null;
  contact: HealthObservation;
}

/**
 * Inspects a server in order to create or change its listing. It throws the server's problem, unless the problem is
 * only that the owner has yet to connect. For header auth, that exception needs the owner to have declared the header:
 * one that was guessed from the server's refusal is not enough.
 */
export async function inspectForListing(
  env: Env,
  { url, auth: declared, headers }: { url: string; auth?: Auth; headers?: Credentials },
): Promise<ListingInspection> {
  const inspected = await inspectServer(env, url, headers);
  const { problem, serverInfo, instructions, tools, protocol, findings } = inspected;
  const auth = declared ?? inspected.auth;
  if (!problem) {
    const offer = { instructions, tools, protocol, omissions: findings };
    return { auth, serverInfo, offer, contact: { online: true, protocol, offerHash: await hashOffer(offer) } };
  }
  if (problem.code === "auth_required" && (auth.type === "oauth" || declared?.type === "header")) {
    return { auth, serverInfo, offer: null, contact: { online: true, protocol } };
  }
  throw new ApiError(problem);
}
