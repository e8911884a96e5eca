import type { Exchange } from "../../contract/chat/trace.ts";
import { hasKeyFields, takesKey } from "../../contract/credentials/keys.ts";
import type { Problem } from "../../contract/errors.ts";
import { CHAT_CAPABILITIES } from "../../contract/protocol/capabilities.ts";
import { explain } from "../../contract/reasons/explain.ts";
import type { CheckedBinding } from "../../contract/toolboxes/toolbox.ts";
import { type InspectionResult, inspect, inspectHandshake, refusesAnonymous } from "../../mcp/inspection/inspect.ts";
import type { Endpoint } from "../../mcp/types.ts";
import type { Timeouts } from "../../mcp/wire/deadline.ts";
import { apiError, logFailure } from "../../platform/errors.ts";
import { mapOutbound } from "../../platform/outbound/fetch.ts";
import { isOnline, recordHealth } from "../../registry/health/health.ts";
import { findManagedServers, isPublishedToolsOnly, recordOffer } from "../../registry/revisions/offers.ts";
import { hashOffer } from "../../registry/revisions/snapshots.ts";
import { resolveConnections } from "../connections.ts";
import { newestCredential } from "../credentials/credentials.ts";
import { anonymousEndpoint, type EndpointWithCredential, endpointWithCredential, withCredential } from "../endpoint.ts";
import { listToolbox, REASON_BY_ABSENCE } from "../toolbox/items.ts";
import type { ToolboxRef } from "../toolbox/toolboxes.ts";
import type { Connection } from "../types.ts";

/** These timeouts are shorter than an inspection's, because a turn may be waiting for the slowest server. */
const TIMEOUTS = { timeoutMs: 6_000, totalMs: 15_000 };

export interface RefreshedConnection {
  connection: Connection;
  online: boolean;
  problem: Problem | null;
}

interface RefreshOptions {
  onExchange?: (exchange: Exchange, connection: Connection) => void;
  signal?: AbortSignal;
}

/**
 * Lists one caller's servers, and returns each server's state in the same order. When the user owns a server, a
 * changed offer becomes a new revision. For anyone else only the server's health is recorded. It rejects only when
 * the signal aborts.
 */
export async function refreshConnections(
  env: Env,
  connections: Connection[],
  { onExchange, signal }: RefreshOptions = {},
): Promise<RefreshedConnection[]> {
  const managed = await findManaged(env, connections);
  return mapOutbound(
    connections,
    (connection) =>
      refresh(env, connection, managed.has(connection.serverId), (exchange) => onExchange?.(exchange, connection)),
    signal,
  );
}

/** The ids of the servers whose drafts the caller revises. While D1 fails there are none, as none could be stored. */
async function findManaged(env: Env, connections: Connection[]): Promise<Set<string>> {
  const [first] = connections;
  const serverIds = connections.map(({ serverId }) => serverId);
  return first ? findManagedServers(env, first.callerId, serverIds).catch(() => new Set<string>()) : new Set();
}

/** Refreshes every server in the toolbox, disabled ones included, and returns each item with its state. */
export async function refreshToolbox(env: Env, toolbox: ToolboxRef): Promise<CheckedBinding[]> {
  const slugs = (await listToolbox(env, toolbox)).flatMap((item) => (item.unavailable ? [] : item.server));
  const refreshed = await refreshConnections(env, await resolveConnections(env, toolbox, slugs));
  const states = new Map(refreshed.map(({ connection, ...state }) => [connection.slug, state]));
  return (await listToolbox(env, toolbox)).map((item) => {
    const reason = item.unavailable ? REASON_BY_ABSENCE[item.unavailable.reason] : "server_not_contacted";
    const gone = explain(reason, { slug: item.server });
    return { ...item, ...(states.get(item.server) ?? { online: false, problem: gone }) };
  });
}

/**
 * Tries the key that the caller has just stored for a server, and stores the verdict. If the server was registered
 * before its owner had a key, this also gives it its tools. It never rejects.
 */
export async function tryKey(env: Env, toolbox: ToolboxRef, slug: string): Promise<void> {
  try {
    const [connection] = await resolveConnections(env, toolbox, [slug]);
    if (!connection) return;
    const authorized = await endpointWithCredential(env, connection);
    if (authorized.kind === "denied") return;
    const revises = !connection.protocol;
    const inspected = await inspectAndJudge(env, connection, authorized, { ...TIMEOUTS, revises });
    if (inspected.challenge && !takesKey(connection.auth)) await authorized.explain(inspected.challenge);
    if (!inspected.problem && revises) await reconnectIfRevised(env, connection, inspected);
  } catch (error) {
    logFailure("A key was not tried", error);
  }
}

/** Inspects a server for its owner, with their credential if they have one for this URL and these auth settings. */
export async function inspectWithCredential(env: Env, connection: Connection): Promise<InspectionResult> {
  const credential = await newestCredential(env, connection);
  if (credential.kind === "failed") throw apiError("credential_unavailable", { cause: credential.cause });
  // The protocol is detected anew, since the server may have learned a newer one.
  const detecting = { ...connection, protocol: null };
  return inspectAndJudge(env, detecting, withCredential(env, detecting, credential), { revises: true });
}

/**
 * Lists a server's tools with the holder's credential, and stores what that shows about the credential. A listing that
 * `revises` the draft declares all that Madang can do today, and reads all that a revision pins.
 */
async function inspectAndJudge(
  env: Env,
  connection: Connection,
  { endpoint, verdict, judge }: EndpointWithCredential,
  { revises, ...timeouts }: Partial<Timeouts> & { revises: boolean },
): Promise<InspectionResult> {
  const inspected = await (revises
    ? inspect({ ...endpoint, capabilities: CHAT_CAPABILITIES }, { ...timeouts, withParts: true })
    : inspect(endpoint, timeouts));
  const { problem, protocol } = inspected;
  const known = verdict()?.status;
  if (problem?.code === "auth_rejected") {
    // Tokens may lack only a permission, or a refresh that failed for a moment. `explain` tells those from a refusal.
    const isAboutKey = inspected.challenge ? takesKey(connection.auth) : hasKeyFields(connection.auth);
    if (isAboutKey) await judge("refused", problem);
  } else if (problem) {
    if (known === "untried") await judge("untried", problem);
  } else if (known === "untried" || known === "refused") {
    // A list proves nothing if the server gives it to anyone. It then does not undo the refusal of a call either.
    const anonymous = { ...anonymousEndpoint(env, connection), protocol, onExchange: endpoint.onExchange };
    if (await refusesAnonymous(anonymous, TIMEOUTS)) await judge("accepted");
    else if (known === "untried") await judge("unconfirmed");
  }
  return inspected;
}

async function refresh(
  env: Env,
  connection: Connection,
  revises: boolean,
  onExchange: Endpoint["onExchange"],
): Promise<RefreshedConnection> {
  const authorized = await endpointWithCredential(env, connection);
  if (authorized.kind === "denied") {
    // Without a credential the server may list other tools than this user would get, so check only that it is online.
    const { problem } = await inspectHandshake({ ...anonymousEndpoint(env, connection), onExchange }, TIMEOUTS);
    const online = isOnline(problem);
    await recordHealth(env, connection, { online });
    return { connection, online, problem: online ? authorized.problem : problem };
  }
  const inspected = await inspectAndJudge(
    env,
    connection,
    { ...authorized, endpoint: { ...authorized.endpoint, onExchange } },
    { ...TIMEOUTS, revises },
  );
  if (inspected.challenge) {
    const { problem } = await authorized.explain(inspected.challenge);
    await recordHealth(env, connection, { online: true });
    return { connection, online: true, problem };
  }
  const { problem, protocol } = inspected;
  const revised = problem || !revises ? undefined : await reconnectIfRevised(env, connection, inspected);
  const online = isOnline(problem);
  if (!revised) await recordHealth(env, connection, { online, protocol });
  return { connection: revised ?? { ...connection, protocol: protocol ?? connection.protocol }, online, problem };
}

/** Stores what a server has just listed to its owner. Returns true if that made a new revision. */
export async function saveOffer(env: Env, connection: Connection, inspected: InspectionResult): Promise<boolean> {
  const isRevised = await recordOffer(env, connection, inspected);
  if (isRevised && (await isPublishedToolsOnly(env, connection))) await checkToolsOnly(env, connection);
  return isRevised;
}

/**
 * Lists a server as the first release did, to learn whether it has drifted from a revision of that release. Today's
 * listing cannot tell, since a server may list other tools to a client that declares more.
 */
async function checkToolsOnly(env: Env, connection: Connection): Promise<void> {
  const authorized = await endpointWithCredential(env, { ...connection, capabilities: null });
  if (authorized.kind === "denied") return;
  const listed = await inspect(authorized.endpoint, TIMEOUTS);
  if (listed.ok) await recordHealth(env, connection, { online: true, offerHash: await hashOffer(listed) });
}

/** Stores a fresh offer. If that made a new revision, returns the connection to it. It never rejects. */
async function reconnectIfRevised(
  env: Env,
  connection: Connection,
  inspected: InspectionResult,
): Promise<Connection | undefined> {
  try {
    if (!(await saveOffer(env, connection, inspected))) return undefined;
    return (await resolveConnections(env, connection, [connection.slug]))[0];
  } catch (error) {
    logFailure("A fresh offer was not kept", error);
    return undefined;
  }
}
