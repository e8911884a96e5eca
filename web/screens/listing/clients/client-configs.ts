import type { Auth, KeyField } from "../../../../workers/contract/credentials/auth.ts";
import { keyFieldsOf, withParameters } from "../../../../workers/contract/credentials/keys.ts";
import { toUrlTemplate } from "../../../../workers/contract/credentials/url-keys.ts";

interface ClientConfig {
  client: string;
  file: string;
  config: object;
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
  const remote = (prefix: string): object => {
    const placeholderOf = (name: string): string => `\${${prefix}${idOf(name)}}`;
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
  return [
    {
      client: "Claude Code",
      file: ".mcp.json",
      config: { mcpServers: { [slug]: { type: "http", ...remote("") } } },
    },
    {
      client: "VS Code",
      file: ".vscode/mcp.json",
      config: {
        servers: { [slug]: { type: "http", ...remote("input:") } },
        inputs: inputs.length > 0 ? inputs : undefined,
      },
    },
    {
      client: "Cursor",
      file: ".cursor/mcp.json",
      config: { mcpServers: { [slug]: remote("env:") } },
    },
  ];
}
