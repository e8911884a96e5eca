import { isFirewallBlock, isWebPage } from "../../platform/outbound/firewall.ts";
import { truncate } from "../../platform/text.ts";
import type { Challenge } from "../types.ts";
import { type ExchangeResponse, readText } from "./http.ts";
import { parseMessages, RPC_CODES, type RpcError } from "./messages.ts";

/** The server answered, but not with a result: an HTTP error, a JSON-RPC error, or something that is not MCP. */
export class ResponseError extends Error {
  readonly status: number;
  readonly url: string;
  readonly followsSeeOther: boolean;
  readonly wwwAuthenticate: string | null;
  /** The start of the body, masked. */
  readonly body: string;
  readonly isWebPage: boolean;
  readonly isFirewallBlock: boolean;
  readonly error: RpcError | undefined;

  constructor(response: ExchangeResponse, body: string, error?: RpcError) {
    super(`The server refused with HTTP ${response.status}`);
    const challenge = response.headers.get("www-authenticate");
    this.status = response.status;
    this.url = response.url;
    this.followsSeeOther = response.followsSeeOther;
    this.wwwAuthenticate = challenge && response.mask(challenge);
    this.body = truncate(response.mask(body), 2000);
    this.isWebPage = !error && isWebPage(response.headers, body);
    this.isFirewallBlock = !error && !this.isChallenge && isFirewallBlock(response, body);
    this.error = error;
  }

  /** Whether the server objects to what the request names or carries, such as an argument or a resource. */
  get isAboutParams(): boolean {
    return this.error?.code === RPC_CODES.invalidParams || this.error?.code === RPC_CODES.resourceNotFound;
  }

  /** What the server asked for, if `isChallenge`. */
  get challenge(): Challenge {
    return { status: this.status, wwwAuthenticate: this.wwwAuthenticate };
  }

  /** Whether signing in, or signing in with more scopes, could help. */
  get isChallenge(): boolean {
    return this.status === 401 || (this.status === 403 && /insufficient_scope/.test(this.wwwAuthenticate ?? ""));
  }
}

export async function readResponseError(response: ExchangeResponse): Promise<ResponseError> {
  // The status already shows the failure, so a body that breaks off changes nothing.
  const body = await readText(response, 64_000).catch(() => "");
  const [message] = parseMessages(body, response.mask);
  return new ResponseError(response, body, message?.error);
}

export function isChallenge(error: unknown): error is ResponseError & { isChallenge: true } {
  return error instanceof ResponseError && error.isChallenge;
}

export function isMethodNotFound(error: unknown): boolean {
  return error instanceof ResponseError && error.error?.code === RPC_CODES.methodNotFound;
}
