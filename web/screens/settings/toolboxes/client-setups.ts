import { DEFAULT_TOOLBOX } from "../../../../workers/contract/toolboxes/toolbox-handles.ts";
import type { Toolbox } from "../../../../workers/contract/toolboxes/toolboxes.ts";
import type { McpClient } from "../../../toolboxes/mcp-clients.ts";

/** What a user copies to connect one MCP client to a toolbox. */
export interface ClientSetup {
  /** The name that the client will know the toolbox by. */
  name: string;
  text: string;
  language: "sh" | "json" | "toml";
  /** The file that `text` goes into, or null for a command. It is the user's own, so that no token is committed. */
  file: string | null;
  /** The command that starts the OAuth sign-in, for a client that does not offer it by itself. */
  signIn?: string;
}

/** Builds a client's setup for a toolbox. Without a token, the client signs in by OAuth. */
export function buildClientSetup(
  client: McpClient,
  { id, url }: Pick<Toolbox, "id" | "url">,
  token?: string,
): ClientSetup {
  // A dot would start a nested table in TOML, and Claude Code and Codex refuse it in a name.
  const name = id === DEFAULT_TOOLBOX ? "madang" : `madang-${id.replaceAll(".", "-")}`;
  const headers = token ? { Authorization: `Bearer ${token}` } : undefined;
  const signIn = (command: string): string | undefined => (token ? undefined : command);
  const json = (file: string, config: object): ClientSetup => ({
    name,
    text: JSON.stringify(config, null, 2),
    language: "json",
    file,
  });
  switch (client) {
    case "Claude Code": {
      // `--header` takes every word after it, so it comes last.
      const header = headers ? ` --header "Authorization: ${headers.Authorization}"` : "";
      const text = `claude mcp add --transport http --scope user ${name} "${url}"${header}`;
      return { name, text, language: "sh", file: null, signIn: signIn("claude /mcp") };
    }
    case "Cursor":
      return json("~/.cursor/mcp.json", { mcpServers: { [name]: { url, headers } } });
    case "VS Code":
      return json("mcp.json (MCP: Open User Configuration)", { servers: { [name]: { type: "http", url, headers } } });
    case "Codex": {
      const header = headers ? `\nhttp_headers = { Authorization = "${headers.Authorization}" }` : "";
      const text = `[mcp_servers.${name}]\nurl = "${url}"${header}`;
      return { name, text, language: "toml", file: "~/.codex/config.toml", signIn: signIn(`codex mcp login ${name}`) };
    }
    case "opencode": {
      // Without `oauth: false`, opencode would answer a revoked token by asking for a sign-in.
      const server = { type: "remote", url, ...(headers && { headers, oauth: false }) };
      const config = { $schema: "https://opencode.ai/config.json", mcp: { [name]: server } };
      return { ...json("~/.config/opencode/opencode.json", config), signIn: signIn(`opencode mcp auth ${name}`) };
    }
  }
}
