import type { Auth } from "../../workers/contract/auth.ts";

interface ClientConfig {
  client: string;
  file: string;
  config: object;
}

/** Builds each MCP client's config for a remote server. A header's value is that client's placeholder for a secret. */
export function buildClientConfigs({ slug, url, auth }: { slug: string; url: string; auth: Auth }): ClientConfig[] {
  const secrets = (auth.type === "header" ? auth.headers : []).map(({ name, description }) => ({
    name,
    description,
    id: `mcp_${slug}_${name}`.replace(/\W/g, "_").toUpperCase(),
  }));
  const headers = (placeholderPrefix: string): object | undefined =>
    secrets.length > 0
      ? Object.fromEntries(secrets.map(({ name, id }) => [name, `\${${placeholderPrefix}${id}}`]))
      : undefined;
  const inputs = secrets.map(({ id, name, description }) => ({
    type: "promptString",
    id,
    description: description || name,
    password: true,
  }));
  return [
    {
      client: "Claude Code",
      file: ".mcp.json",
      config: { mcpServers: { [slug]: { type: "http", url, headers: headers("") } } },
    },
    {
      client: "VS Code",
      file: ".vscode/mcp.json",
      config: {
        servers: { [slug]: { type: "http", url, headers: headers("input:") } },
        inputs: inputs.length > 0 ? inputs : undefined,
      },
    },
    {
      client: "Cursor",
      file: ".cursor/mcp.json",
      config: { mcpServers: { [slug]: { url, headers: headers("env:") } } },
    },
  ];
}
