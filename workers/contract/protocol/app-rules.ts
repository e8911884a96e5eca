// The web app imports this file at run time, so it must not load zod.

import { isJsonObject } from "../json.ts";
import type { AppCsp } from "./apps.ts";
import type { Tool } from "./mcp.ts";

export const APP_MIME_TYPE = "text/html;profile=mcp-app";

/** What an app's frame may do. Without `allow-same-origin`, its origin is opaque. */
export const APP_SANDBOX = "allow-scripts allow-forms";

export const CSP_FIELDS = ["connectDomains", "resourceDomains", "frameDomains", "baseUriDomains"] as const;

/** What a tool's `_meta` says about MCP Apps. */
export interface ToolUi {
  /** The `ui://` URI of the app that shows the tool's calls. */
  resourceUri: string | null;
  /** Who may call the tool: a model, an app of the same server, or both. */
  visibility: ("model" | "app")[];
}

/** Reads `_meta.ui`, or else the older flat keys such as `_meta["ui/resourceUri"]`. */
export function toolUiOf({ _meta }: Tool): ToolUi {
  const meta = isJsonObject(_meta) ? _meta : {};
  const ui = isJsonObject(meta.ui) ? meta.ui : {};
  const uri = ui.resourceUri ?? meta["ui/resourceUri"];
  const named = ui.visibility ?? meta["ui/visibility"];
  return {
    resourceUri: typeof uri === "string" && uri.startsWith("ui://") ? uri : null,
    visibility: (["model", "app"] as const).filter((caller) => !Array.isArray(named) || named.includes(caller)),
  };
}

/** Whether a tool may be offered to a model, or called by an app of its server. */
export function isVisibleTo(caller: "model" | "app", tool: Tool): boolean {
  return toolUiOf(tool).visibility.includes(caller);
}

/** The URIs of the apps that these tools name, each once. */
export function appUrisOf(tools: Tool[]): string[] {
  return [...new Set(tools.flatMap((tool) => toolUiOf(tool).resourceUri ?? []))];
}

/**
 * The path of the page that an app's frame loads. It has the HTML of the revision that its reader uses, unless
 * `revision` names another.
 */
export function appPagePath(
  slug: string,
  uri: string,
  { revision, team }: { revision?: number; team?: string | null } = {},
): string {
  return `/api/v1/apps/${slug}?${new URLSearchParams({ uri, ...(revision && { revision: String(revision) }), ...(team && { team }) })}`;
}

/**
 * A host with an optional scheme, wildcard subdomain, port and path. No keyword fits, nor a bare scheme or `*`, nor any
 * character that could end a source or a directive.
 */
const SOURCE = /^((https?|wss?):\/\/)?(\*\.)?[a-z\d-]+(\.[a-z\d-]+)*(:(\d{1,5}|\*))?(\/[\w.~%/@+-]*)?$/i;

/** Whether an entry of an app's `csp` may go into a Content-Security-Policy. */
export function isValidSource(source: string): boolean {
  return SOURCE.test(source);
}

/** The sources that an app may really reach, for each field of its `csp`. */
export function allowedSources(csp: AppCsp): Required<AppCsp> {
  const valid = (sources: string[] = []) => [...new Set(sources.filter(isValidSource))];
  return {
    connectDomains: valid(csp.connectDomains),
    resourceDomains: valid(csp.resourceDomains),
    frameDomains: valid(csp.frameDomains),
    baseUriDomains: valid(csp.baseUriDomains),
  };
}
