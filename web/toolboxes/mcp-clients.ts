/** The MCP clients for which Madang writes a config, both of a toolbox and of a listed server. */
export const MCP_CLIENTS = ["Claude Code", "Cursor", "VS Code", "Codex", "opencode"] as const;
export type McpClient = (typeof MCP_CLIENTS)[number];
