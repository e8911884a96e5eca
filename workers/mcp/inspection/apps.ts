import type { JsonObject } from "../../contract/common.ts";
import { isJsonObject } from "../../contract/json.ts";
import { LIMITS } from "../../contract/limits.ts";
import type { Finding, ListRuleName } from "../../contract/market/findings.ts";
import { toText } from "../../contract/numbers.ts";
import { APP_MIME_TYPE, appUrisOf, CSP_FIELDS } from "../../contract/protocol/app-rules.ts";
import type { App, AppCsp } from "../../contract/protocol/apps.ts";
import type { Tool } from "../../contract/protocol/mcp.ts";
import { type Explanation, explain } from "../../contract/reasons/explain.ts";
import { byteLength, decodeBase64, sha256 } from "../../platform/bytes.ts";
import { truncate } from "../../platform/text.ts";
import { readList } from "../methods/lists.ts";
import type { RequestFailure, RequestOutcome } from "../types.ts";

/** Sends a request in the session of an inspection. */
export type InspectionRequester = (method: string, params: JsonObject) => Promise<RequestOutcome>;

/** The HTML of an app, with the hash under which it is stored. */
export interface AppPage {
  hash: string;
  html: string;
}

interface ReadApps {
  apps: App[];
  pages: AppPage[];
  findings: Finding[];
  /** False if a read failed in a way that may be transient, so it is not known which apps the server has. */
  isComplete: boolean;
}

interface AppResource {
  html: string;
  mimeType: string;
  meta: JsonObject;
}

interface Omission {
  finding: Finding;
  mayBeTransient?: boolean;
}

const MB = 2 ** 20;

/** Reads the apps that the tools name, one at a time. An app that cannot be kept is left out, with a finding. */
export async function readApps(
  request: InspectionRequester,
  tools: Tool[],
  { dropsPages }: { dropsPages: boolean },
): Promise<ReadApps> {
  const uris = appUrisOf(tools).sort();
  const read: ReadApps = { apps: [], pages: [], findings: [], isComplete: true };
  if (uris.length > LIMITS.appsPerServer) {
    const values = { count: uris.length, limit: LIMITS.appsPerServer };
    read.findings.push(omit("app-too-large", explain("apps_too_many", values)).finding);
  }

  let listed: Promise<unknown[]> | undefined;
  /** An app's settings may be on its entry in the list of resources, and not on its contents. */
  async function listedMetaOf(uri: string): Promise<JsonObject> {
    listed ??= readList("resources", async (params) => {
      const outcome = await request("resources/list", params);
      if (outcome.kind === "failure" && mayBeTransient(outcome)) read.isComplete = false;
      return outcome.kind === "result" ? outcome.result : {};
    }).then(
      ({ items }) => items,
      () => [],
    );
    return metaOf((await listed).filter(isJsonObject).find((resource) => resource.uri === uri));
  }

  let room = LIMITS.appBytesPerServer;
  for (const uri of uris.slice(0, LIMITS.appsPerServer)) {
    const resource = await readAppResource(request, uri);
    if ("finding" in resource) {
      read.findings.push(resource.finding);
      if (resource.mayBeTransient) read.isComplete = false;
      continue;
    }
    const meta = resource.meta.ui ? resource.meta : { ...(await listedMetaOf(uri)), ...resource.meta };
    const app = await toApp(uri, { ...resource, meta }, room);
    if ("finding" in app) {
      read.findings.push(app.finding);
      continue;
    }
    room -= app.bytes;
    read.apps.push(app);
    if (!dropsPages) read.pages.push({ hash: app.hash, html: resource.html });
  }
  return read;
}

async function readAppResource(request: InspectionRequester, uri: string): Promise<AppResource | Omission> {
  const outcome = await request("resources/read", { uri });
  if (outcome.kind === "failure") {
    if (outcome.problem.code === "response_too_large") return tooLarge(uri);
    const explanation = explain("app_unreadable", { uri: shorten(uri), cause: outcome.problem });
    return { ...omit("app-missing", explanation), mayBeTransient: mayBeTransient(outcome) };
  }
  const { contents } = outcome.result;
  const items = Array.isArray(contents) ? contents.filter(isJsonObject) : [];
  const item = items.find((candidate) => candidate.uri === uri) ?? items[0];
  const { text, blob } = item ?? {};
  const mimeType = item?.mimeType ?? APP_MIME_TYPE;
  const html = typeof blob === "string" ? new TextDecoder().decode(decodeBase64(blob)) : text;
  if (typeof html !== "string" || !html || typeof mimeType !== "string" || !/^text\/html\b/i.test(mimeType)) {
    return omit("app-missing", explain("app_not_html", { uri: shorten(uri) }));
  }
  return { html: html.toWellFormed(), mimeType, meta: metaOf(item) };
}

/** `room` is the number of bytes that the server's apps so far have left. */
async function toApp(uri: string, { html, mimeType, meta }: AppResource, room: number): Promise<App | Omission> {
  const bytes = byteLength(html);
  if (bytes > Math.min(LIMITS.appBytes, room)) return tooLarge(uri);
  const { csp, ...ui } = isJsonObject(meta.ui) ? meta.ui : {};
  const rest = { ...meta, ui: Object.keys(ui).length > 0 ? ui : undefined };
  const _meta = Object.fromEntries(Object.entries(rest).filter(([, value]) => value !== undefined));
  const app: App = { uri, hash: await sha256(html), csp: cspOf(csp), bytes, mimeType };
  if (Object.keys(_meta).length > 0) app._meta = _meta;
  if (byteLength(JSON.stringify(app)) <= LIMITS.appSettingsBytes) return app;
  const values = { uri: shorten(uri), limit: LIMITS.appSettingsBytes / 1024 };
  return omit("app-too-large", explain("app_settings_too_large", values));
}

/** Keeps every entry as text, valid or not, so that the checks can name the wrong ones. */
function cspOf(declared: unknown): AppCsp {
  const csp: AppCsp = {};
  for (const field of CSP_FIELDS) {
    const sources = isJsonObject(declared) ? declared[field] : undefined;
    if (sources !== undefined && sources !== null) csp[field] = [sources].flat().map((source) => toText(source));
  }
  return csp;
}

function metaOf(resource: JsonObject | undefined): JsonObject {
  return isJsonObject(resource?._meta) ? resource._meta : {};
}

/** A JSON-RPC error is the server's own answer. Anything else may be a transient failure of the network or a proxy. */
function mayBeTransient({ rpcError }: RequestFailure): boolean {
  return !rpcError || rpcError.status >= 500 || rpcError.status === 429;
}

function tooLarge(uri: string): Omission {
  const values = { uri: shorten(uri), limit: LIMITS.appBytes / MB, total: LIMITS.appBytesPerServer / MB };
  return omit("app-too-large", explain("app_too_large", values));
}

function omit(rule: ListRuleName, explanation: Explanation & { hint: string }): Omission {
  return { finding: { rule, severity: "warning", ...explanation } };
}

function shorten(uri: string): string {
  return truncate(uri, 200);
}
