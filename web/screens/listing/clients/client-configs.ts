import type { Auth, KeyField } from "../../../../workers/contract/credentials/auth.ts";
import { keyFieldsOf, withParameters } from "../../../../workers/contract/credentials/keys.ts";
import { toUrlTemplate } from "../../../../workers/contract/credentials/url-keys.ts";

interface ClientConfig {
  client: string;
  file: string;
  text: string;
  language: "json" | "toml";
}

/**
 * Builds each MCP client's config for a remote server. Each key, in a header or in the URL, is that client's placeholder
 * for a secret. Optional ones are left out, since a client refuses a placeholder that has no value.
 */
export function buildClientConfigs({ slug, url, auth }: { slug: string; url: string; auth: Auth }): ClientConfig[] {
  const fields = keyFieldsOf(auth);
  const isRequired = ({ optional }: KeyField): boolean => !optional;
  const required = fields.headers.filter(isRequired);
  const idOf = (name: string): string => `mcp_${slug}_${name}`.replace(/\W/g, "_").toUpperCase();
  const address = { url, auth: withParameters(auth, fields.parameters.filter(isRequired)) };
  const remote = (opening: string): object => {
    const placeholderOf = (name: string): string => `${opening}${idOf(name)}}`;
    const headers = required.map(({ name }) => [name, placeholderOf(name)]);
    return {
      url: toUrlTemplate(address, placeholderOf).url,
      headers: headers.length > 0 ? Object.fromEntries(headers) : undefined,
    };
  };
  const secrets = [...required, ...toUrlTemplate(address, idOf).variables];
  const inputs = secrets.map(({ name, description }) => ({
    type: "promptString",
    id: idOf(name),
    description: description || name,
    password: true,
  }));
  // Codex reads a header from the environment, but no part of a URL. The user fills that in.
  const headersFromEnv = required.map(({ name }) => `${JSON.stringify(name)} = "${idOf(name)}"`);
  const codex = [
    `[mcp_servers.${slug}]`,
    `url = ${JSON.stringify(toUrlTemplate(address, (name) => `<${idOf(name)}>`).url)}`,
    ...(headersFromEnv.length > 0 ? [`env_http_headers = { ${headersFromEnv.join(", ")} }`] : []),
  ];
  return [
    inJson("Claude Code", ".mcp.json", { mcpServers: { [slug]: { type: "http", ...remote("${") } } }),
    inJson("Cursor", ".cursor/mcp.json", { mcpServers: { [slug]: remote("${env:") } }),
    inJson("VS Code", ".vscode/mcp.json", {
      servers: { [slug]: { type: "http", ...remote("${input:") } },
      inputs: inputs.length > 0 ? inputs : undefined,
    }),
    { client: "Codex", file: "~/.codex/config.toml", text: codex.join("\n"), language: "toml" },
    inJson("opencode", "opencode.json", { mcp: { [slug]: { type: "remote", ...remote("{env:") } } }),
  ];
}

function inJson(client: string, file: string, config: object): ClientConfig {
  return { client, file, text: JSON.stringify(config, null, 2), language: "json" };
}
