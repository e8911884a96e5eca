import type { Connection } from "../../bindings/types.ts";
import type { JsonObject } from "../../contract/common.ts";
import { isJsonObject } from "../../contract/json.ts";
import { APPS_EXTENSION, DEFAULT_CAPABILITIES, TASKS_EXTENSION } from "../../contract/protocol/capabilities.ts";
import { toElicitation } from "../../mcp/elicitation.ts";
import { isKnownStateless } from "../../mcp/versions.ts";
import {
  type Client,
  extensionsOf,
  isMerged,
  pickMembers,
  type RequestContext,
  type ServerRequest,
} from "./context.ts";

/** The capability that a client must have declared to be sent each request. */
const CAPABILITY_BY_METHOD = new Map([
  ["elicitation/create", "elicitation"],
  ["sampling/createMessage", "sampling"],
  ["roots/list", "roots"],
]);
const ANSWERING_CAPABILITIES = [...CAPABILITY_BY_METHOD.values()];

/**
 * Returns what a server is told that its client can do. A merged endpoint declares all that the revision was listed
 * with, so that each listed tool is there. The transparent endpoint declares only the questions that the client can
 * answer, so that the server treats it as it would without Madang.
 */
export function capabilitiesToDeclare(context: RequestContext, connection: Connection): JsonObject {
  const { capabilities: own, isStateless } = context.client;
  const listedWith = connection.capabilities ?? DEFAULT_CAPABILITIES;
  const base = isMerged(context) ? listedWith : pickMembers(listedWith, ["tasks"]);
  const passed = isMerged(context)
    ? pickMembers(own, ANSWERING_CAPABILITIES)
    : pickMembers(own, [...ANSWERING_CAPABILITIES, "experimental", ...(isStateless ? [] : ["tasks"])]);
  // Madang follows a task for a client that cannot, but a 2026 client of one server gets just what it asks for.
  const followsTasks = isMerged(context) || !isStateless;
  const extensions = {
    ...pickMembers(extensionsOf(listedWith), [APPS_EXTENSION, ...(followsTasks ? [TASKS_EXTENSION] : [])]),
    ...(isMerged(context) ? pickMembers(extensionsOf(own), [APPS_EXTENSION, TASKS_EXTENSION]) : extensionsOf(own)),
  };
  return { ...base, ...passed, ...(Object.keys(extensions).length > 0 && { extensions }) };
}

export function answersQuestions({ capabilities }: Pick<Client, "capabilities">): boolean {
  return ANSWERING_CAPABILITIES.some((name) => capabilities[name]);
}

export function hasExtension({ capabilities }: Client, extension: string): boolean {
  return extensionsOf(capabilities)[extension] !== undefined;
}

/** Whether a server speaks the stateless era to this client. */
export function isStatelessFor({ session }: Client, connection: Connection): boolean {
  return isKnownStateless(connection) && (Boolean(connection.pinnedProtocol) || !session?.hasServerSession);
}

/** Returns the capability that a client lacks for a request, as `ClientCapabilities` has it, or null if it can answer. */
export function missingCapability({ capabilities, isStateless }: Client, request: ServerRequest): JsonObject | null {
  const name = CAPABILITY_BY_METHOD.get(request.method);
  // A 2026 result can carry only those three requests. An older client refuses an unknown one itself.
  if (!name) return isStateless ? {} : null;
  const declared = capabilities[name];
  if (name !== "elicitation") return declared ? null : { [name]: {} };
  const mode = toElicitation(request.params)?.mode;
  // A client that declares no elicitation mode supports forms.
  const hasMode = mode && isJsonObject(declared) && (declared[mode] || (mode === "form" && !declared.url));
  return hasMode ? null : { elicitation: { [mode ?? "url"]: {} } };
}
