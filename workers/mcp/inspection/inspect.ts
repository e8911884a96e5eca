import type { JsonObject } from "../../contract/common.ts";
import type { ConnectionCode, Problem } from "../../contract/errors.ts";
import { isJsonNumber, isJsonObject } from "../../contract/json.ts";
import { type Inspection, InspectionStage, ServerInfo } from "../../contract/market/inspections.ts";
import { toText } from "../../contract/numbers.ts";
import { explain } from "../../contract/reasons/explain.ts";
import { checkAddress } from "../../platform/outbound/address.ts";
import { truncate } from "../../platform/text.ts";
import { diagnoseRequestError, serverMessageOf, wasRedirectedToOtherOrigin } from "../diagnosis.ts";
import { parseLeniently } from "../lenient.ts";
import { listTools, type ToolList } from "../methods/tools.ts";
import type { McpClient } from "../request.ts";
import { negotiate } from "../session/negotiate.ts";
import type { Session } from "../session/sessions.ts";
import type { Challenge, Endpoint, Protocol } from "../types.ts";
import type { McpChannel } from "../wire/channel.ts";
import { type Deadline, type Timeouts, withDeadline } from "../wire/deadline.ts";
import { isChallenge, ResponseError } from "../wire/response-error.ts";
import { authInUse, detectAuth } from "./detect-auth.ts";
import { type ListedParts, listParts } from "./parts.ts";

const TIMEOUTS = { timeoutMs: 10_000, totalMs: 30_000 };
const MAX_INSTRUCTIONS = 32_000;

/**
 * What an inspection found. `auth` describes the endpoint's secrets, or what the server wants if it refused a request
 * without any.
 */
export interface InspectionResult extends Omit<Inspection, "url" | "protocolVersion">, ListedParts {
  /** The client capabilities that were declared, or null for those of the first release. */
  capabilities: JsonObject | null;
  protocol: Protocol | null;
  challenge: Challenge | null;
}

export interface InspectionOptions extends Partial<Timeouts> {
  /** Whether to read all that a revision pins: the prompts, resource templates and apps too. */
  withParts?: boolean;
  /** Whether to keep only the hash of each app's HTML, which saves memory when nothing is to be stored. */
  dropsPages?: boolean;
}

/** Connects to a server and lists its tools, stopping at the first stage that fails. It never throws. */
export async function inspect(
  endpoint: Endpoint,
  { withParts, dropsPages = false, ...timeouts }: InspectionOptions = {},
): Promise<InspectionResult> {
  async function list(client: McpClient, deadline: Deadline): Promise<ToolList> {
    const { tools, findings } = await listTools(client, deadline);
    const parts = withParts ? await listParts(client, deadline, { tools, dropsPages }) : undefined;
    return { ...parts, tools, findings: [...findings, ...(parts?.findings ?? [])] };
  }

  const { inspected, error } = await runStages(endpoint, { ...TIMEOUTS, ...timeouts }, list);
  const isKeyless = inspected.problem?.code === "auth_required" && inspected.auth.type === "none";
  if (!isKeyless || !(error instanceof ResponseError) || wasRedirectedToOtherOrigin(error, endpoint)) return inspected;
  const auth = await detectAuth(endpoint, error);
  if (auth.type === "oauth") return { ...inspected, auth, problem: SIGN_IN_FIRST };
  if (error.status !== 401) return { ...inspected, auth };
  // The OAuth of the 2025-03-26 revision needs no metadata, so a bare 401 may be asking for a sign-in too.
  const problem = explain("server_wants_key_or_sign_in", { quote: serverMessageOf(error) });
  return { ...inspected, auth, alternativeAuth: { type: "oauth" }, problem };
}

/** Whether a server refuses to list its tools to a request without credentials. It never throws. */
export async function refusesAnonymous(endpoint: Endpoint, timeouts: Timeouts): Promise<boolean> {
  return (await runStages(endpoint, timeouts, listTools)).inspected.problem?.code === "auth_required";
}

/** Runs an inspection that ends after the handshake, to see whether a server is online. It never throws. */
export async function inspectHandshake(
  endpoint: Endpoint,
  timeouts?: Partial<Timeouts>,
): Promise<Pick<InspectionResult, "ok" | "problem" | "protocol" | "challenge">> {
  const { ok, problem, protocol, challenge } = (await runStages(endpoint, { ...TIMEOUTS, ...timeouts })).inspected;
  return { ok, problem, protocol, challenge };
}

export const SIGN_IN_FIRST: Problem = explain("server_wants_sign_in");

async function runStages(
  endpoint: Endpoint,
  timeouts: Timeouts,
  list?: typeof listTools,
): Promise<{ inspected: InspectionResult; error?: unknown }> {
  const inspected: InspectionResult = {
    ok: true,
    problem: null,
    stages: InspectionStage.shape.name.options.map((name) => ({ name, ok: true })),
    protocol: null,
    serverInfo: null,
    instructions: null,
    auth: authInUse(endpoint),
    alternativeAuth: null,
    challenge: null,
    capabilities: endpoint.capabilities ?? null,
    tools: [],
    prompts: [],
    resourceTemplates: [],
    apps: [],
    pages: [],
    findings: [],
  };
  let lastStatus: number | undefined;
  let opened: { channel: McpChannel; headers: Endpoint["headers"] } | undefined;
  const client: McpClient = {
    endpoint: { ...endpoint, protocol: null },
    sessions: { open: (current, { deadline }) => openSession(current, deadline) },
  };

  /** An inspection always begins with a handshake, one for each credential, because that is part of what it reports. */
  async function openSession(current: Endpoint, deadline: Deadline): Promise<Session> {
    if (!opened || opened.headers !== current.headers) {
      await opened?.channel.end();
      const watched = { ...current, fetch: fetchAndNoteStatus };
      const { channel, serverResult } = await negotiate({ endpoint: watched, deadline }, endpoint.protocol);
      opened = { channel, headers: current.headers };
      client.endpoint = { ...current, protocol: channel.protocol };
      Object.assign(inspected, { protocol: channel.protocol }, serverDetailsOf(serverResult));
    }
    const { channel } = opened;
    return {
      protocol: channel.protocol,
      send: (rpc) => channel.request(current, rpc),
      replaceIfStale: async () => false,
    };
  }

  async function fetchAndNoteStatus(request: Request): Promise<Response> {
    const response = await endpoint.fetch(request);
    lastStatus = response.status;
    return response;
  }

  try {
    // This checks only the URL's form. The endpoint's own `fetch` decides whether the address may be contacted.
    checkAddress(endpoint.url, { allowLocal: true });
    await withDeadline(endpoint.url, timeouts, async (deadline) => {
      if (list) Object.assign(inspected, await list(client, deadline));
      else await openSession(endpoint, deadline);
    });
    return { inspected };
  } catch (error) {
    const problem = diagnoseRequestError(error, client.endpoint);
    const failed = failedStageOf(problem.code, { error, lastStatus, connected: opened !== undefined });
    const passed = inspected.stages.slice(0, InspectionStage.shape.name.options.indexOf(failed));
    const challenge = isChallenge(error) ? error.challenge : null;
    const stages = [...passed, { name: failed, ok: false }];
    return { inspected: { ...inspected, ok: false, problem, stages, challenge }, error };
  } finally {
    await opened?.channel.end();
  }
}

function failedStageOf(
  code: ConnectionCode,
  { error, lastStatus, connected }: { error: unknown; lastStatus?: number; connected: boolean },
): InspectionStage["name"] {
  if (code === "invalid_url" || code === "forbidden_address") return "address";
  if (code === "auth_required" || code === "auth_rejected") return "auth";
  if (connected) return "tools";
  if (lastStatus === undefined) return "reach";
  if (lastStatus >= 300 && lastStatus < 400) return "http";
  const spokeMcp = error instanceof ResponseError ? error.error || error.status < 300 : code !== "unreachable";
  return spokeMcp && code !== "not_mcp" && code !== "endpoint_not_found" ? "handshake" : "http";
}

function serverDetailsOf({
  serverInfo: info,
  instructions,
}: JsonObject): Pick<InspectionResult, "serverInfo" | "instructions"> {
  return {
    serverInfo: (isJsonObject(info) && parseLeniently(ServerInfo, { ...info, version: versionOf(info) })) || null,
    instructions: typeof instructions === "string" && instructions ? truncate(instructions, MAX_INSTRUCTIONS) : null,
  };
}

function versionOf({ version }: JsonObject): string {
  return typeof version === "string" || isJsonNumber(version) ? toText(version) : "";
}
