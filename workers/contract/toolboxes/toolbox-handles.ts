// A toolbox's handle is how the API and the gateway's URLs name it: `default`, the slug that its owner chose, or
// `<team>.<slug>`.
// The web app imports this file at run time, so it must not load zod.

/** The handle of the toolbox that every user has, and that `/toolbox` and `/mcp` mean. */
export const DEFAULT_TOOLBOX = "default";

/** Returns the slug of the team whose toolbox a handle names, or null if it names a user's own. */
export function teamOfHandle(toolbox: string): string | null {
  return toolbox.includes(".") ? toolbox.slice(0, toolbox.indexOf(".")) : null;
}

/** Returns the path, from the site's root, at which the gateway serves a toolbox, or one server of it. */
export function gatewayPath(toolbox: string, server?: string): string {
  if (server) return `/mcp/${toolbox}/${server}`;
  return toolbox === DEFAULT_TOOLBOX ? "/mcp" : `/mcp/${toolbox}`;
}

/** Returns the path, from the site's root, at which a browser starts an OAuth sign-in to a server of a toolbox. */
export function authorizePath(toolbox: string, slug: string): string {
  const servers = toolbox === DEFAULT_TOOLBOX ? "toolbox" : `toolboxes/${toolbox}/servers`;
  return `/api/v1/${servers}/${slug}/authorize`;
}
