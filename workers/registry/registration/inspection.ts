import type { Auth } from "../../contract/credentials/auth.ts";
import {
  isComplete,
  type Key,
  keyFieldsOf,
  namesIn,
  takesClient,
  takesKey,
  withParameters,
} from "../../contract/credentials/keys.ts";
import type { Inspection, NewInspection, ServerInfo } from "../../contract/market/inspections.ts";
import { CHAT_CAPABILITIES } from "../../contract/protocol/capabilities.ts";
import { detectAuth } from "../../mcp/inspection/detect-auth.ts";
import { type InspectionOptions, type InspectionResult, inspect, SIGN_IN_FIRST } from "../../mcp/inspection/inspect.ts";
import type { ListedParts } from "../../mcp/inspection/parts.ts";
import { ApiError } from "../../platform/errors.ts";
import { runChecks } from "../checks/findings.ts";
import { createEndpoint, toPublicUrl, toStoredUrl } from "../endpoint.ts";
import type { HealthObservation } from "../health/health.ts";
import type { RevisionContent } from "../revisions/revisions.ts";
import { hashOffer, pickParts, type ServerOffer } from "../revisions/snapshots.ts";
import { type DeclaredAuth, parseDeclaredAuth } from "./declared-auth.ts";

/** Inspects the server at a stored URL, declaring `capabilities`. A problem is part of the answer, and is not thrown. */
export async function inspectServer(
  env: Env,
  {
    url,
    key,
    pinnedProtocol,
    capabilities,
  }: Omit<InspectionTarget, "auth" | "isOpen"> & Pick<RevisionContent, "capabilities">,
  options: InspectionOptions,
): Promise<InspectionResult> {
  return inspect(
    { ...createEndpoint(env, url), ...key, pinnedProtocol, capabilities: capabilities ?? undefined },
    options,
  );
}

/** A server to inspect for its owner, with their key if they have one. */
type InspectionTarget = Pick<DeclaredAuth, "url" | "auth" | "isOpen"> &
  Pick<NewInspection, "pinnedProtocol"> & { key?: Key };

/**
 * Inspects a server for its owner. If the only key came from its URL and the server asks for OAuth, it is taken to
 * want a sign-in as well. Whether it needs the key too is then unknown, so the key becomes optional.
 */
async function inspectForOwner(env: Env, target: InspectionTarget): Promise<InspectionResult> {
  const { url, auth, isOpen } = target;
  const inspected = await inspectServer(env, { ...target, capabilities: CHAT_CAPABILITIES }, { withParts: true });
  if (!isOpen || auth.type !== "query" || !inspected.challenge) return inspected;
  const detected = await detectAuth(createEndpoint(env, url), { ...inspected.challenge, body: "" });
  if (detected.type !== "oauth") return inspected;
  const parameters = auth.parameters.map((parameter) => ({ ...parameter, optional: true }));
  return { ...inspected, auth: withParameters(detected, parameters), problem: SIGN_IN_FIRST };
}

/** Inspects a URL that a user typed, and checks its tools, without registering anything. `keyFor` gives what to send it. */
export async function inspectUrl(
  env: Env,
  input: NewInspection,
  keyFor: (declared: DeclaredAuth) => Promise<Key>,
): Promise<Inspection> {
  const named = keyFieldsOf(input.auth).parameters.length > 0 || takesClient(input.auth) ? input.auth : undefined;
  const declared = parseDeclaredAuth(env, { ...input, url: toStoredUrl(env, input.url), auth: named });
  const inspected = await inspectForOwner(env, {
    ...declared,
    key: await keyFor(declared),
    pinnedProtocol: input.pinnedProtocol,
  });
  const { ok, problem, stages, protocol, serverInfo, instructions, alternativeAuth, tools } = inspected;
  const { url } = declared;
  const parts = pickParts(inspected);
  const auth = named ? declared.auth : inspected.auth;
  return {
    ok,
    url: toPublicUrl(env, url),
    problem,
    stages,
    protocolVersion: protocol?.version ?? null,
    serverInfo,
    instructions,
    auth,
    alternativeAuth,
    tools,
    ...parts,
    findings: ok
      ? await runChecks(env, { url, auth, instructions, tools, ...parts, protocol, omissions: inspected.findings })
      : [],
  };
}

/** What an inspection learned of a server that can be registered. */
export interface ListingInspection {
  auth: Auth;
  serverInfo: ServerInfo | null;
  /** This is null when the server shows its tools only to a user who has connected. */
  offer: (ServerOffer & ListedParts & Pick<RevisionContent, "protocol" | "capabilities" | "omissions">) | null;
  contact: HealthObservation;
}

/**
 * Inspects a server in order to create or change its listing. It throws the server's problem, unless the problem is
 * only that the owner has yet to connect. For a key, that exception needs the owner to have declared where it goes: a
 * header that was guessed from the server's refusal is not enough.
 */
export async function inspectForListing(env: Env, target: InspectionTarget): Promise<ListingInspection> {
  const inspected = await inspectForOwner(env, target);
  const { problem, serverInfo, instructions, tools, protocol, capabilities, pages, unread, findings } = inspected;
  const auth = target.isOpen ? inspected.auth : target.auth;
  if (!problem) {
    const offer = {
      ...pickParts(inspected),
      instructions,
      tools,
      protocol,
      capabilities,
      pages,
      unread,
      omissions: findings,
    };
    return { auth, serverInfo, offer, contact: { online: true, protocol, fullOfferHash: await hashOffer(offer) } };
  }
  const names = namesIn(target.key ?? {});
  const isUnconnected =
    problem.code === "auth_required" || (problem.code === "auth_rejected" && !isComplete(auth, names));
  if (isUnconnected && (auth.type === "oauth" || (takesKey(auth) && !target.isOpen))) {
    return { auth, serverInfo, offer: null, contact: { online: true, protocol } };
  }
  throw new ApiError(problem);
}
