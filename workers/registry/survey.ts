import type { Auth, Credentials } from "../contract/auth.ts";
import type { Inspection, NewInspection, ServerInfo } from "../contract/inspections.ts";
import { type Inspected, inspect } from "../mcp/inspect.ts";
import { ApiError } from "../platform/errors.ts";
import { declaredAuth } from "./declared-auth.ts";
import { endpointOf, publicUrl, storedUrl } from "./endpoint.ts";
import { judge } from "./findings.ts";
import type { Contact } from "./health.ts";
import type { Content } from "./revisions.ts";
import { hashOffer } from "./snapshots.ts";

/** Inspects the server at a stored URL. A problem is part of the answer, and is not thrown. */
export async function survey(env: Env, url: string, headers?: Credentials): Promise<Inspected> {
  return inspect({ ...endpointOf(env, url), headers });
}

export async function inspectUrl(env: Env, input: NewInspection): Promise<Inspection> {
  const url = storedUrl(env, input.url);
  const inspected = await survey(env, url, declaredAuth(env, input).credentials);
  const { ok, problem, stages, protocol, serverInfo, instructions, auth, tools } = inspected;
  return {
    ok,
    url: publicUrl(env, url),
    problem,
    stages,
    protocolVersion: protocol?.version ?? null,
    serverInfo,
    instructions,
    auth,
    tools,
    findings: ok ? await judge(env, { url, instructions, tools, omissions: inspected.findings }) : [],
  };
}

/** A server that can be listed. */
export interface Listable {
  auth: Auth;
  serverInfo: ServerInfo | null;
  /** Null when the server shows its tools only to a user who has connected. */
  offer: Pick<Content, "instructions" | "tools" | "protocol" | "omissions"> | null;
  contact: Contact;
}

/**
 * Throws the server's problem, unless that is only that its owner has yet to connect. A header that was guessed from a
 * refusal is not enough for that: the owner has to declare it.
 */
export async function surveyForListing(
  env: Env,
  { url, auth: declared, headers }: { url: string; auth?: Auth; headers?: Credentials },
): Promise<Listable> {
  const inspected = await survey(env, url, headers);
  const { problem, serverInfo, instructions, tools, protocol, findings } = inspected;
  const auth = declared ?? inspected.auth;
  if (!problem) {
    const offer = { instructions, tools, protocol, omissions: findings };
    return { auth, serverInfo, offer, contact: { online: true, protocol, offerHash: await hashOffer(offer) } };
  }
  if (problem.code === "auth_required" && (auth.type === "oauth" || declared?.type === "header")) {
    return { auth, serverInfo, offer: null, contact: { online: true, protocol } };
  }
  throw ApiError.from(problem);
}
