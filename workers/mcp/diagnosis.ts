import { ConnectionCode, type Problem } from "../contract/errors.ts";
import { isJsonObject } from "../contract/json.ts";
import { ApiError, logFailure } from "../platform/errors.ts";
import { createMask } from "../platform/secrets/mask.ts";
import { truncate } from "../platform/text.ts";
import type { Endpoint } from "./types.ts";
import { ResponseError, RPC_CODES } from "./wire/response-error.ts";

const AUTH_FAILURE_PATTERN = /unauthori[sz]ed|unauthenticated|authorization header|api[ _-]?key|(access|bearer) token/i;

/** Explains the cause of a failed request and its fix, in plain words. */
export function diagnoseRequestError(error: unknown, endpoint: Endpoint): Problem {
  if (error instanceof ResponseError) return explainResponseError(error, endpoint);
  if (error instanceof ApiError) {
    return {
      code: ConnectionCode.safeParse(error.code).data ?? "unreachable",
      message: createMask(Object.values(endpoint.headers ?? {}))(error.message),
      hint: error.extras.hint ?? "Try again.",
    };
  }
  if (error instanceof Error && /^(Abort|Timeout)Error$/.test(error.name)) {
    return { code: "timeout", message: "The server had not answered when the wait ended.", hint: "Try again." };
  }
  logFailure("A request to an MCP server failed", error);
  return { code: "unreachable", message: "The request to the server failed.", hint: "Try again." };
}

function explainResponseError(response: ResponseError, endpoint: Endpoint): Problem {
  const { status, error, isWebPage, body } = response;
  const { origin, pathname } = new URL(endpoint.url);
  const quoted = quoteServerMessage(response);
  const pathHint = pathname.endsWith("/mcp")
    ? "Check the path in the server's documentation. An older server's often ends in /sse."
    : `The endpoint often ends in /mcp, as in ${origin}/mcp.`;

  if (status === 403 && isWebPage && !response.isChallenge) {
    return {
      code: "unreachable",
      message: "A firewall or proxy in front of the server blocked the request (HTTP 403).",
      hint: "Let requests with the User-Agent Madang through to the MCP endpoint, without a browser check.",
    };
  }
  if ((status === 403 || status === 421) && /invalid host|host header|host not allowed/i.test(body)) {
    return {
      code: "protocol_error",
      message: `The server does not accept the host name in this URL${quoted}`,
      hint: "Add the name to the allowed hosts of its DNS rebinding protection.",
    };
  }
  if (isAuthFailure(response)) return explainAuthFailure(response, endpoint);
  if (status === 429) {
    return {
      code: "unreachable",
      message: `The server is limiting requests (HTTP 429)${quoted}`,
      hint: "Wait, and try again.",
    };
  }
  if (status > 501) {
    return {
      code: "unreachable",
      message: `The server is down, or its proxy or tunnel cannot reach it (HTTP ${status})${quoted}`,
      hint: "Check that it is running, and that the host name is right.",
    };
  }
  if ((status === 404 || status === 410) && !isNotFoundWithinServer(response)) {
    return {
      code: "endpoint_not_found",
      message: `There is nothing at ${truncate(pathname, 200)} (HTTP ${status}).`,
      hint: pathHint,
    };
  }
  if (error || status === 500) {
    const code = error ? `error ${error.code}` : `an error (HTTP ${status})`;
    return {
      code: "protocol_error",
      message: `The server answered with ${code}${quoted}`,
      hint: "Its log should show the cause.",
    };
  }
  if (isWebPage) return { code: "not_mcp", message: "The server answered with a web page, not MCP.", hint: pathHint };
  if (status < 300 && body.includes('"jsonrpc"')) {
    return {
      code: "protocol_error",
      message: "The server's answer is not a valid JSON-RPC response to the request.",
      hint: "It must be whole JSON, with the request's id and an object as its result.",
    };
  }
  return {
    code: "not_mcp",
    message: `The address answers, but not with MCP (HTTP ${status})${status < 300 ? "." : quoted}`,
    hint: pathHint,
  };
}

/** Whether a 404 is about a missing session, tool or resource, and not about the endpoint itself. */
function isNotFoundWithinServer({ error, body }: ResponseError): boolean {
  if (!error) return false;
  return error.code === RPC_CODES.invalidParams || error.code === RPC_CODES.resourceNotFound || /session/i.test(body);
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
    return {
      code: "auth_required",
      message: `The server redirects to ${origin}, which wants credentials (HTTP ${status}).`,
      hint: "Credentials never follow a redirect to another site. Use the address that it redirects to.",
    };
  }
  if (Object.keys(endpoint.headers ?? {}).length === 0) {
    return {
      code: "auth_required",
      message: `The server wants a key or a token (HTTP ${status})${quoteServerMessage(response)}`,
      hint: "Give the header that its documentation names, such as Authorization: Bearer <key>.",
    };
  }
  const lacksScheme = Object.entries(endpoint.headers ?? {}).some(
    ([name, value]) => /^authorization$/i.test(name) && !value.includes(" "),
  );
  return {
    code: "auth_rejected",
    // The server's own words are left out: many blame OAuth for any wrong key.
    message: `The server ${status === 403 ? "denies access to" : "refused"} the key or token that was sent (HTTP ${status}).`,
    hint: lacksScheme
      ? 'An Authorization value usually starts with "Bearer ". Check that, and that the key has not expired.'
      : "Check the header's name and value, and that the key has not expired and has the rights it needs.",
  };
}

export function wasRedirectedToOtherOrigin(response: ResponseError, endpoint: Endpoint): boolean {
  return new URL(response.url).origin !== new URL(endpoint.url).origin;
}

/**
 * Returns the end of a sentence: the server's own message, if that is plain text, cut short and quoted, and a full
 * stop.
 */
function quoteServerMessage({ error, body }: ResponseError): string {
  const words = (error?.message ?? errorMessageIn(body)).replace(/\s+/g, " ").trim();
  return words && !/^[<{[]/.test(words) ? `: "${truncate(words, 300)}".` : ".";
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
