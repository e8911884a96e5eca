import type { Connection } from "../../bindings/types.ts";
import type { Content, ToolCallContent } from "../../contract/chat/records.ts";
import { appPagePath, toolUiOf } from "../../contract/protocol/app-rules.ts";
import { teamOfHandle } from "../../contract/toolboxes/toolbox-handles.ts";

/** Gives each call in a record's content the app that shows it, if its tool has one. */
export function withApps(content: Content[], connections: Connection[]): Content[] {
  return content.map((part) => (part.type === "tool_call" ? { ...part, app: appOf(part, connections) } : part));
}

/**
 * An app that the revision lacks is named too, and its page says why it cannot be shown. A revision of the first release
 * has no `capabilities`, and its tools have no apps.
 */
function appOf(call: ToolCallContent, connections: Connection[]): ToolCallContent["app"] {
  const connection = connections.find(({ slug, capabilities }) => slug === call.server && capabilities);
  const tool = connection?.tools.find(({ name }) => name === call.tool);
  const uri = tool && toolUiOf(tool).resourceUri;
  if (!connection || !uri) return undefined;
  return { uri, url: appPagePath(call.server, uri, { team: teamOfHandle(connection.toolboxHandle) }) };
}
