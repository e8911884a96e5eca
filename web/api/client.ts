import type { Page, PageQuery } from "../../workers/contract/common.ts";
import type { FieldError } from "../../workers/contract/errors.ts";
import { isJsonObject, parseJson } from "../../workers/contract/json.ts";
import type { Reason } from "../../workers/contract/reasons/explain.ts";
import {
  type ApiRoute,
  fillPath,
  type RequestArgs,
  type RequestOf,
  type ResponseOf,
  type RouteRequest,
  type RoutesWith,
  type SignInRoute,
} from "../../workers/contract/routes/calls.ts";
import { methodOf, type RouteKey } from "../../workers/contract/routes/declaration.ts";
import { localize } from "../i18n/locale.ts";
import { tryParseJson } from "../json.ts";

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

function isFieldErrors(details: unknown): details is FieldError[] {
  return Array.isArray(details) && isJsonObject(details[0]) && "field" in details[0];
}

export class RequestError extends Error {
  /** The HTTP status, or 0 when no response arrived. */
  readonly status: number;
  readonly code: string | undefined;
  readonly reason: string | undefined;
  readonly values: Record<string, unknown> | undefined;
  readonly hint: string | undefined;
  readonly details: unknown;
  readonly fields: FieldError[] | undefined;

  constructor(status: number, body: unknown) {
    const error = isJsonObject(body) && isJsonObject(body.error) ? body.error : {};
    super(asString(error.message) ?? (status === 0 ? OFFLINE_MESSAGE : statusMessage(status)));
    this.status = status;
    this.code = asString(error.code);
    this.reason = asString(error.reason);
    this.values = isJsonObject(error.values) ? error.values : undefined;
    this.hint = asString(error.hint);
    this.details = error.details;
    this.fields = isFieldErrors(error.details) ? error.details : undefined;
  }
}

export function hasStatus(error: unknown, status: number): boolean {
  return error instanceof RequestError && error.status === status;
}

export function hasReason(error: unknown, reason: Reason): boolean {
  return error instanceof RequestError && error.reason === reason;
}

/** A Blob is sent as it is, and any other body as JSON. */
function encodeBody(method: string, body: unknown = {}): { headers?: Record<string, string>; body?: BodyInit } {
  if (method === "GET" || method === "DELETE") return {};
  if (body instanceof Blob) return { headers: { "content-type": "application/octet-stream" }, body };
  return { headers: { "content-type": "application/json" }, body: JSON.stringify(body) };
}

interface FetchOptions {
  headers?: Record<string, string>;
  signal?: AbortSignal;
}

/** Sends a request to a route under `base`. A network failure or a non-2xx response throws `RequestError`. */
async function send(
  base: string,
  route: RouteKey,
  request?: RouteRequest,
  options: FetchOptions = {},
): Promise<Response> {
  const method = methodOf(route);
  const { headers, body } = encodeBody(method, request?.body);
  const init = { method, headers: { ...headers, ...options.headers }, body, signal: options.signal };
  return fetchUrl(base + fillPath(route, request), init);
}

/** Fetches a URL that the API has given, such as that of a whole result. It throws as a call of a route does. */
export async function fetchUrl(url: string, init?: RequestInit): Promise<Response> {
  const response = await fetch(url, init).catch((error: unknown) => {
    throw init?.signal?.aborted ? error : new RequestError(0, null);
  });
  if (!response.ok) throw new RequestError(response.status, tryParseJson(await response.text()));
  return response;
}

/** The JSON is not validated against the contract, which keeps zod out of the bundle. */
async function readJson<Result>(response: Response): Promise<Result> {
  return parseJson((await response.text()) || "null");
}

/** Calls a route under /api/v1, as in `callApi("GET /servers/{slug}", { params: { slug } })`, and returns its JSON. */
export async function callApi<Key extends ApiRoute>(
  route: Key,
  ...[request]: RequestArgs<Key>
): Promise<ResponseOf<Key>> {
  return readJson(await send("/api/v1", route, request));
}

/** Calls a route under /api/auth, and returns its JSON. */
export async function callSignIn<Key extends SignInRoute>(
  route: Key,
  ...[request]: RequestArgs<Key>
): Promise<ResponseOf<Key>> {
  return readJson(await send("/api/auth", route, request));
}

/** Calls a route under /api/v1 and leaves its response unread, as an event stream needs. */
export function fetchApi<Key extends ApiRoute>(
  route: Key,
  request: RequestOf<Key>,
  options?: FetchOptions,
): Promise<Response> {
  return send("/api/v1", route, request, options);
}

/** The routes that answer with one page of a list. */
export type ListRoute = RoutesWith<{ query: { shape: { cursor: unknown } } }>;

export type ItemOf<Key extends ListRoute> = ResponseOf<Key> extends Page<infer Item> ? Item : never;

/** Fetches one page of a list. `paging` is added to the request's query. */
export async function fetchPage<Key extends ListRoute>(
  route: Key,
  request: RequestOf<Key> | undefined,
  paging: Partial<PageQuery>,
): Promise<Page<ItemOf<Key>>> {
  return readJson(await send("/api/v1", route, { params: request?.params, query: { ...request?.query, ...paging } }));
}
