import type { JsonObject } from "../contract/common.ts";
import type { Auth } from "../contract/credentials/auth.ts";
import type { InputRequest } from "../contract/events.ts";
import type { PinnedProtocol } from "../contract/market/inspections.ts";
import type { App } from "../contract/protocol/apps.ts";
import type { Tool } from "../contract/protocol/mcp.ts";
import type { PromptDefinition, TemplateDefinition } from "../contract/protocol/resources.ts";
import type { CredentialMode, Verdict } from "../contract/toolboxes/toolbox.ts";
import type { ToolCallOutcome } from "../mcp/methods/call.ts";
import type { Protocol } from "../mcp/types.ts";

/** Identifies one holder's credential for one server. A user holds credentials under their user id, and a team under its id. */
export interface CredentialId {
  holderId: string;
  serverId: string;
}

/** A verdict, with the generation of the credential that it is about. */
export interface StoredVerdict extends Verdict {
  generation: number;
}

/**
 * What the host and the gateway need in order to call one server for one caller. It is plain JSON and holds no
 * credential. Its `url` may hold a key, and so is never shown.
 */
export interface Connection {
  /** The user or the team's token that calls. The MCP sessions are theirs, also on a shared credential. */
  callerId: string;
  byTeamToken?: boolean;
  /** The toolbox whose rules apply. */
  toolboxId: string;
  toolboxHandle: string;
  teamId: string | null;
  mayChange: boolean;
  credential: CredentialMode;
  /** Whose credential is sent: the team's if it is `shared`, and otherwise the caller's. */
  holderId: string;
  serverId: string;
  /** Whether the caller owns the server, or is an owner of the team that does. */
  callerManages: boolean;
  slug: string;
  name: string;
  revision: number;
  url: string;
  protocol: Protocol | null;
  pinnedProtocol: PinnedProtocol;
  auth: Auth;
  /**
   * The version of the credential to look up before each call, or null when the holder has none that fits this revision.
   */
  generation: number | null;
  verdict: StoredVerdict | null;
  instructions: string | null;
  /** The tools of the caller's revision, without those switched off. */
  tools: Tool[];
  /** The names of the tools that need the user's approval. */
  asks: string[];
  /** Set for a gateway client that asks its own user before a write. Madang then asks nobody. */
  clientApproves?: boolean;
  /**
   * The client capabilities that the revision was listed with, and that every request declares. Null marks a revision of
   * the first release, which pins only tools.
   */
  capabilities: JsonObject | null;
  apps: App[];
  /** These two are null where the revision does not pin them, and in a turn's connections. `pinnedListsOf` reads them. */
  prompts: PromptDefinition[] | null;
  resourceTemplates: TemplateDefinition[] | null;
}

/** How a tool call ended. Every failure is an `isError` result. With `auth` and `input`, it waits for the user. */
export type CallOutcome = (
  | Extract<ToolCallOutcome, { kind: "result" | "input" }>
  | ({ kind: "auth" } & Pick<InputRequest, "reason" | "values" | "url"> & { message: string })
) & {
  /** Set when it is known that nothing was sent to the server this time. */
  unsent?: true;
};
