/** One of the gateway's MCP endpoints: `/mcp`, `/mcp/{toolbox}` or `/mcp/{toolbox}/{server}`. */
export interface GatewayEndpoint {
  /** The endpoint's path, without a trailing slash. */
  path: string;
  toolbox?: string;
  server?: string;
}

const ENDPOINT_PATH = /^(?<path>\/mcp(?:\/(?<toolbox>[\w.-]{1,100})(?:\/(?<server>[\w.-]{1,100}))?)?)\/?$/;

/** Reads a path as an endpoint. Whether its toolbox and server exist is not checked. */
export function parseEndpoint(pathname: string): GatewayEndpoint | undefined {
  const { path, toolbox, server } = ENDPOINT_PATH.exec(pathname)?.groups ?? {};
  return path ? { path, toolbox, server } : undefined;
}
