import type { Connection } from "../../bindings/types.ts";
import type { JsonObject } from "../../contract/common.ts";
import { isJsonObject } from "../../contract/json.ts";
import { appUrisOf, isVisibleTo } from "../../contract/protocol/app-rules.ts";
import { APPS_EXTENSION } from "../../contract/protocol/capabilities.ts";
import type { Tool } from "../../contract/protocol/mcp.ts";
import { explain } from "../../contract/reasons/explain.ts";
import { isAboutTheCall, needsSessionOutcome } from "../../mcp/methods/call.ts";
import { toContent } from "../../mcp/methods/results.ts";
import { RPC_CODES } from "../../mcp/wire/messages.ts";
import { renameKeys } from "../../models/schemas/adapt.ts";
import { truncate } from "../../platform/text.ts";
import { offeredTools, readToolCall, relayToolCall, unknownTool } from "../calls/tool-call.ts";
import { hasExtension, isStatelessFor } from "../relay/capabilities.ts";
import type { RequestContext } from "../relay/context.ts";
import { RpcFailure } from "../relay/errors.ts";
import { qualifyTasks, unqualifyName } from "../relay/names.ts";
import {
  abandonUnanswered,
  errorResult,
  type Outcome,
  rpcErrorOf,
  toErrorResult,
  type Unsuccessful,
} from "../relay/outcomes.ts";
import { findConnection, readConnections } from "../toolbox.ts";
import { fitToSchema, toMergedResult } from "./results.ts";
import { toListedInput, toListedOutput } from "./schemas.ts";
import { aliasesOf } from "./tool-list.ts";

interface FoundTool {
  connection: Connection;
  tool: Tool;
}

export async function callByAlias(context: RequestContext, params: JsonObject): Promise<JsonObject> {
  const { name, input } = readToolCall(params);
  const showsApps = hasExtension(context.client, APPS_EXTENSION);
  const found = (await findByAlias(context, name)) ?? (showsApps ? await findForApp(context, name) : undefined);
  if (!found || !(showsApps || isVisibleTo("model", found.tool))) throw unknownTool(context, name);
  return callFoundTool(context, found, { ...params, arguments: input }, toListedOutput(found.tool));
}

/** Reads only the server whose slug the alias begins with. */
export async function findByAlias(context: RequestContext, alias: string): Promise<FoundTool | undefined> {
  const slug = unqualifyName(alias)?.slug;
  const connection = slug ? await findConnection(context, slug) : undefined;
  const tool = connection && aliasesOf(connection).get(alias)?.tool;
  return tool && { connection, tool };
}

/** An app calls its server's tools by their own names. Such a name is taken if only one server with an app has it. */
async function findForApp(context: RequestContext, name: string): Promise<FoundTool | undefined> {
  const withApps = (await readConnections(context)).filter(({ tools }) => appUrisOf(tools).length > 0);
  // A server whose own tool is withheld counts too, or its app's call would go to another server.
  const [connection, another] = withApps.filter((known) => known.tools.some((tool) => tool.name === name));
  const tool = connection && !another ? offeredTools(connection).find((offered) => offered.name === name) : undefined;
  return connection && tool && isVisibleTo("app", tool) ? { connection, tool } : undefined;
}

/** Calls a tool with the arguments that its listed schema asks for. `promised` is the output schema that the client has. */
export async function callFoundTool(
  context: RequestContext,
  { connection, tool }: FoundTool,
  params: JsonObject & { arguments: JsonObject },
  promised?: JsonObject,
): Promise<JsonObject> {
  const input = renameKeys(params.arguments, toListedInput(tool).renamed);
  const outcome = await relayToolCall(context, { connection, tool, params: { ...params, arguments: input } });
  const needsSession = isStatelessFor(context.client, connection) && needsSessionOutcome(errorTextOf(outcome));
  if (needsSession) return { isError: true, content: needsSession.result.content };
  if (outcome.kind !== "result") return toFailedResult(context, connection, outcome);
  const { result } = outcome;
  if (result.resultType === "input_required") return result;
  const isTask = result.resultType === "task" || (params.task !== undefined && isJsonObject(result.task));
  return qualifyTasks(
    connection.slug,
    isTask ? result : fitToSchema(toMergedResult(connection.slug, result), promised),
  );
}

function errorTextOf(outcome: Outcome): string {
  if (outcome.kind !== "result") return rpcErrorOf(outcome)?.message ?? "";
  const blocks = outcome.result.isError === true ? toContent(outcome.result.content) : [];
  return blocks.flatMap((block) => (block.type === "text" ? block.text : [])).join("\n");
}

/** A server's failure is a result, so that it does not pass for a failure of the whole toolbox. */
function toFailedResult(context: RequestContext, connection: Connection, outcome: Unsuccessful): JsonObject {
  const error = outcome.kind === "failure" ? outcome.rpcError : undefined;
  if (!error || !isAboutTheCall(error.status)) return toErrorResult(context, connection, outcome);
  const { elicitation } = context.client.capabilities;
  const wantsPage = error.code === RPC_CODES.urlElicitationRequired;
  // This error is how a 2025 client is asked to open a page and then call again.
  if (wantsPage && !context.client.isStateless && isJsonObject(elicitation) && elicitation.url) {
    throw new RpcFailure({ ...error, status: 200 });
  }
  if (wantsPage || error.code === RPC_CODES.missingCapability) {
    return toErrorResult(context, connection, abandonUnanswered(context, []));
  }
  return errorResult(explain("call_rpc_error", { code: error.code, quote: truncate(error.message, 4000) }).message);
}
