import type { z } from "zod";
import { ErrorBody } from "../workers/contract/errors.ts";
import { parseJson } from "../workers/contract/json.ts";
import { fillPath, type RequestArgs, type ResponseOf, type RoutesWith } from "../workers/contract/routes/calls.ts";
import { methodOf } from "../workers/contract/routes/declaration.ts";
import { API_ROUTES } from "../workers/contract/routes/index.ts";
import { CliError, rootCauseMessage } from "./errors.ts";

/** The address of a Madang instance, and the API token with which to call it. */
export interface MadangEndpoint {
  url: string;
  token?: string;
  /** More headers for each request, such as the cookie of a user who has no token yet. */
  headers?: Record<string, string>;
}

/** The options of every command that talks to a Madang. */
export const MADANG_OPTIONS = { madang: { type: "string" }, token: { type: "string" } } as const;

/** Reads the origin of a Madang from the options or the environment. */
export function resolveAddress(options: { madang?: string }, fallbackUrl = "http://127.0.0.1:8787"): string {
  const address = options.madang ?? (process.env.MADANG_URL || fallbackUrl);
  const url = URL.parse(address);
  if (!url || !/^https?:$/.test(url.protocol)) {
    throw new CliError(`The address of your Madang must begin with https:// or http://, and "${address}" does not.`);
  }
  return url.origin;
}

/** Reads the address and the token from the options or the environment. A missing token is an error. */
export function resolveEndpoint(options: { madang?: string; token?: string }, fallbackUrl?: string): MadangEndpoint {
  const url = resolveAddress(options, fallbackUrl);
  const token = (options.token ?? process.env.MADANG_TOKEN)?.trim();
  if (!token || !/^[\x21-\x7e]+$/.test(token)) {
    throw new CliError(`Make an API token at ${url}/settings, and give it as --token or MADANG_TOKEN.`);
  }
  return { url, token };
}

/** An error that Madang's API answered with, as opposed to a failure to reach it. */
export class ApiResponseError extends CliError {
  readonly code: ErrorBody["error"]["code"];
  readonly details: unknown;

  constructor({ code, message, hint, details }: ErrorBody["error"]) {
    super([message, hint].filter(Boolean).join(" "));
    this.code = code;
    this.details = details;
  }
}

/** Whether Madang refused a request, so that sending it again would not help. */
export function isRefusal(error: unknown): boolean {
  return error instanceof ApiResponseError && error.code !== "internal" && error.code !== "unavailable";
}

type JsonRoute = RoutesWith<{ response: unknown }>;

/** The routes that answer with JSON, typed so that the schema of a route gives that route's response. */
const JSON_ROUTES: { [Key in JsonRoute]: { response: z.ZodType<ResponseOf<Key>> } } = API_ROUTES;

/** Calls a route under /api/v1. The response is checked, because the address may be anything, or another version. */
export async function callMadang<Key extends JsonRoute>(
  { url, token, headers }: MadangEndpoint,
  route: Key,
  ...[request]: RequestArgs<Key>
): Promise<ResponseOf<Key>> {
  const [method, path] = [methodOf(route), fillPath(route, request)];
  const response = await fetch(`${url}/api/v1${path}`, {
    method,
    headers: {
      accept: "application/json",
      "content-type": "application/json",
      ...(token && { authorization: `Bearer ${token}` }),
      ...headers,
    },
    body: JSON.stringify(request?.body),
    redirect: "manual",
  }).catch((error: unknown) => {
    throw new CliError(`Could not reach Madang at ${url}: ${rootCauseMessage(error)}`);
  });
  const json: unknown = await response
    .text()
    .then(parseJson)
    .catch(() => null);
  const errorBody = ErrorBody.safeParse(json);
  if (!response.ok && errorBody.success) throw new ApiResponseError(errorBody.data.error);
  const result = JSON_ROUTES[route].response.safeParse(json);
  if (response.ok && result.success) return result.data;
  throw new CliError(
    `${url} did not answer ${method} ${path} as this version of Madang does (HTTP ${response.status}).`,
  );
}
