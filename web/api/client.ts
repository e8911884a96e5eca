import { isJsonObject } from "../../workers/contract/json.ts";
import { localize } from "../i18n/locale.ts";
import { parseJson } from "../json.ts";

const API_BASE = "/api/v1";

const OFFLINE_MESSAGE = localize(
  "Madang cannot be reached. Check your connection.",
  "마당에 접속할 수 없습니다. 연결을 확인해 주세요.",
);
const statusMessage = localize(
  (status: number) => `Madang answered with status ${status}.`,
  (status) => `마당이 ${status} 상태로 응답했습니다.`,
);

function asString(value: unknown): string | undefined {
  return typeof value === "string" ? value : undefined;
}

export class RequestError extends Error {
  /** The HTTP status, or 0 when no response arrived. */
  readonly status: number;
  readonly code: string | undefined;
  /** The more specific error code that the sign-in routes (better-auth) send, such as INVALID_TOKEN. */
  readonly reason: string | undefined;
  readonly hint: string | undefined;
  readonly details: unknown;

  constructor(status: number, body: unknown) {
    const envelope = isJsonObject(body) ? body : {};
    const error = isJsonObject(envelope.error) ? envelope.error : {};
    super(asString(error.message) ?? (status === 0 ? OFFLINE_MESSAGE : statusMessage(status)));
    this.status = status;
    this.code = asString(error.code);
    this.reason = asString(envelope.code);
    this.hint = asString(error.hint);
    this.details = error.details;
  }
}

export function hasStatus(error: unknown, status: number): boolean {
  return error instanceof RequestError && error.status === status;
}

/** Fetches a path of this origin. A network failure or a non-2xx response throws `RequestError`. */
export async function fetchOrThrow(path: string, init?: RequestInit): Promise<Response> {
  const response = await fetch(path, init).catch((error: unknown) => {
    throw init?.signal?.aborted ? error : new RequestError(0, null);
  });
  if (!response.ok) throw new RequestError(response.status, parseJson(await response.text()));
  return response;
}

export function jsonRequestInit(method: string, body: unknown): RequestInit {
  return { method, headers: { "content-type": "application/json" }, body: JSON.stringify(body) };
}

type QueryParams = Record<string, string | number | boolean | null | undefined>;

/** Appends a query string to the path, leaving out parameters whose value is falsy. */
export function withQuery(path: string, query: QueryParams = {}): string {
  const entries = Object.entries(query).flatMap(([name, value]) => (value ? [[name, String(value)]] : []));
  return entries.length > 0 ? `${path}?${new URLSearchParams(entries)}` : path;
}

export function apiUrl(path: string, query?: QueryParams): string {
  return withQuery(API_BASE + path, query);
}

async function fetchJson<Result>(url: string, init?: RequestInit): Promise<Result> {
  const response = await fetchOrThrow(url, init);
  return JSON.parse((await response.text()) || "null");
}

/**
 * The JSON API client, whose paths are relative to /api/v1. Responses are not validated against the contract, which
 * keeps zod out of the bundle.
 */
export const api = {
  get: <Result>(path: string, query?: QueryParams) => fetchJson<Result>(apiUrl(path, query)),
  post: <Result>(path: string, body: object = {}) => fetchJson<Result>(apiUrl(path), jsonRequestInit("POST", body)),
  put: <Result>(path: string, body: object) => fetchJson<Result>(apiUrl(path), jsonRequestInit("PUT", body)),
  patch: <Result>(path: string, body: object) => fetchJson<Result>(apiUrl(path), jsonRequestInit("PATCH", body)),
  delete: (path: string) => fetchJson<null>(apiUrl(path), { method: "DELETE" }),
  /** Posts to a sign-in route. These are under /api/auth. */
  auth: <Result>(path: string, body: object = {}) =>
    fetchJson<Result>(`/api/auth${path}`, jsonRequestInit("POST", body)),
};
