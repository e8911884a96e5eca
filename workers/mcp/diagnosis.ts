import { namesIn } from "../contract/credentials/keys.ts";
import { maskUrl } from "../contract/credentials/url-keys.ts";
import { ConnectionCode, type Problem } from "../contract/errors.ts";
import { isJsonObject } from "../contract/json.ts";
import { explain } from "../contract/reasons/explain.ts";
import { ApiError, logFailure } from "../platform/errors.ts";
import { createMask, maskExplanation, secretsInUrl } from "../platform/secrets/mask.ts";
import { truncate } from "../platform/text.ts";
import type { Endpoint } from "./types.ts";
import { secretsOf } from "./wire/http.ts";
import { ResponseError } from "./wire/response-error.ts";

const AUTH_FAILURE_PATTERN = /unauthori[sz]ed|unauthenticated|authorization header|api[ _-]?key|(access|bearer) token/i;
const RATE_LIMIT_PATTERN = /rate[ _-]?limit|too many requests/i;

/** Explains the cause of a failed request and its fix, in plain words. */
export function diagnoseRequestError(error: unknown, endpoint: Endpoint): Problem {
  const problem = explainError(error, endpoint);
  const mask = createMask([...secretsOf(endpoint), ...secretsInUrl(endpoint.url, { withGuesses: true })]);
  return { ...problem, ...maskExplanation(problem, mask), hint: mask(problem.hint) };
}

function explainError(error: unknown, endpoint: Endpoint): Problem {
  if (error instanceof ResponseError) return explainResponseError(error, endpoint);
  if (error instanceof ApiError) {
    const { hint = "Try again.", ...rest } = error.explanation;
    return { code: ConnectionCode.safeParse(error.code).data ?? "unreachable", ...rest, hint };
  }
  if (error instanceof Error && /^(Abort|Timeout)Error$/.test(error.name)) {
    return explain("wait_ended");
  }
  logFailure("A request to an MCP server failed", error);
  return explain("request_failed");
}

function explainResponseError(response: ResponseError, endpoint: Endpoint): Problem {
  const { status, error, isWebPage, body } = response;
  const { origin, pathname } = new URL(maskUrl(endpoint));
  const quote = serverMessageOf(response);
  const advice = pathname.endsWith("/mcp") ? explain("check_path") : explain("try_mcp_path", { origin });

  if (response.isFirewallBlock) {
    return explain("blocked_by_firewall");
  }
  if ((status === 403 || status === 421) && /invalid host|host header|host not allowed/i.test(body)) {
    return explain("host_name_refused", { quote });
  }
  if (isRateLimit(response)) {
    return explain("server_rate_limited", { quote });
  }
  if (isAuthFailure(response)) return explainAuthFailure(response, endpoint);
  if (status > 501) {
    return explain("server_down", { status, quote });
  }
  if ((status === 404 || status === 410) && !isNotFoundWithinServer(response)) {
    return explain("nothing_at_path", { path: truncate(pathname, 200), status, advice });
  }
  if (error) return explain("rpc_error", { code: error.code, quote });
  if (status === 500) return explain("server_error", { status, quote });
  if (isWebPage) return explain("answered_web_page", { advice });
  if (status < 300 && body.includes('"jsonrpc"')) {
    return explain("not_json_rpc");
  }
  return explain("answered_not_mcp", { status, quote: status < 300 ? "" : quote, advice });
}

/** Whether a 404 is about a missing session, tool or resource, and not about the endpoint itself. */
function isNotFoundWithinServer({ error, body, isAboutParams }: ResponseError): boolean {
  return error !== undefined && (isAboutParams || /session/i.test(body));
}

/** Whether the server asks for fewer requests. Some say so in words that name the key, or under a 403. */
function isRateLimit(response: ResponseError): boolean {
  if (response.status === 429) return true;
  return !response.isChallenge && isAuthFailure(response) && RATE_LIMIT_PATTERN.test(serverMessageOf(response));
}

/** Whether the server wants other credentials. Some say so only in the text of a 400 or of a JSON-RPC error. */
function isAuthFailure({ status, error, body, isWebPage }: ResponseError): boolean {
  if (status === 401 || status === 403) return true;
  const words = error?.message ?? (status === 400 && !isWebPage ? body : "");
  return status < 500 && AUTH_FAILURE_PATTERN.test(words);
}

function explainAuthFailure(response: ResponseError, endpoint: Endpoint): Problem {
  const { status } = response;
  if (wasRedirectedToOtherOrigin(response, endpoint)) {
    const { origin } = new URL(response.url);
    return explain("redirect_wants_credentials", { origin, status });
  }
  if (namesIn(endpoint).length === 0) {
    return explain("server_wants_key", { status, quote: serverMessageOf(response) });
  }
  const lacksScheme = Object.entries(endpoint.headers ?? {}).some(
    ([name, value]) => /^authorization$/i.test(name) && !value.includes(" "),
  );
  const advice = explain(lacksScheme ? "check_bearer" : "check_key");
  // The server's own words are left out: many blame OAuth for any wrong key.
  return explain(status === 403 ? "server_denied_key" : "server_refused_key", { status, advice });
}

export function wasRedirectedToOtherOrigin(response: ResponseError, endpoint: Endpoint): boolean {
  return new URL(response.url).origin !== new URL(endpoint.url).origin;
}

/** Returns the start of the server's own message, or an empty string if that is not plain text. */
export function serverMessageOf({ error, body }: ResponseError): string {
  const words = (error?.message ?? errorMessageIn(body)).replace(/\s+/g, " ").trim();
  return words && !/^[<{[]/.test(words) ? truncate(words, 300) : "";
}

function errorMessageIn(body: string): string {
  try {
    const parsed: unknown = JSON.parse(body);
    if (!isJsonObject(parsed)) return "";
    const { error_description, message, detail, error } = parsed;
    const candidates = [error_description, message, detail, isJsonObject(error) ? error.message : error];
    return candidates.find((words) => typeof words === "string") ?? "";
  } catch {
    return body;
  }
}
