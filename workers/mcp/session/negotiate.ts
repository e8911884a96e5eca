import { ApiError } from "../../platform/errors.ts";
import { valueWithin } from "../../platform/waits.ts";
import type { Protocol } from "../types.ts";
import {
  isStateless,
  pinRefusedError,
  rememberedProtocol,
  STATELESS_VERSION,
  unknownVersionsError,
} from "../versions.ts";
import { isChallenge, isMethodNotFound, ResponseError } from "../wire/response-error.ts";
import {
  discover,
  type HandshakeOptions,
  type HandshakeResult,
  initialize,
  isHandshakeVersion,
  namedVersions,
  offeredVersions,
} from "./handshake.ts";

/**
 * How long `server/discover` runs alone before `initialize` is tried too. An old server may never answer it, and a new
 * one may be starting up.
 */
const HEAD_START_MS = 1500;
/**
 * How much longer `server/discover` may take once `initialize` has succeeded. A server that has just started may speak
 * both.
 */
const GRACE_MS = 1000;

/**
 * Connects to a server with the remembered protocol. If there is none, or the server rejects it, detects the protocol.
 * Under a pin, only the transport is left to detect.
 */
export async function negotiate(options: HandshakeOptions, protocol?: Protocol | null): Promise<HandshakeResult> {
  const { pinnedProtocol } = options.endpoint;
  const remembered = rememberedProtocol({ protocol, pinnedProtocol });
  const startOver = () => (pinnedProtocol ? speakPinned(options, pinnedProtocol) : detectProtocol(options));
  if (!remembered) return startOver();
  try {
    return await (isStateless(remembered) ? discover(options) : initialize(remembered, options));
  } catch (error) {
    const answered = error instanceof ResponseError || (error instanceof ApiError && error.code === "protocol_error");
    if (!answered || isChallenge(error)) throw error;
    return startOver();
  }
}

async function speakPinned(options: HandshakeOptions, pinned: string): Promise<HandshakeResult> {
  try {
    return await (pinned === STATELESS_VERSION ? discover(options) : initializeOverEitherTransport(options));
  } catch (error) {
    if (!(error instanceof ResponseError) || error.isChallenge) throw error;
    const named = namedVersions(error, pinned);
    // A server of the other kind does not know this handshake, or wants its own first.
    const isOtherKind =
      isMethodNotFound(error) || (error.status === 400 && /session|initiali[sz]|protocol.?version/i.test(error.body));
    throw named.length > 0 || isOtherKind ? pinRefusedError(pinned, named) : error;
  }
}

async function detectProtocol(options: HandshakeOptions): Promise<HandshakeResult> {
  const decided = new AbortController();
  const signal = AbortSignal.any([options.deadline.signal, decided.signal]);
  const racing = { ...options, deadline: { ...options.deadline, signal } };
  const discovering = discover(racing);
  const early = await valueWithin(HEAD_START_MS, discovering);
  if (early) return early;

  const initializing = initializeOverEitherTransport(racing);
  initializing.catch((error: unknown) => isChallenge(error) && decided.abort());
  try {
    const first = await Promise.any([discovering, initializing]);
    const winner = (await valueWithin(GRACE_MS, discovering)) ?? first;
    initializing.then(
      ({ channel }) => channel === winner.channel || channel.closing.abort(),
      () => {},
    );
    return winner;
  } catch (error) {
    throw error instanceof AggregateError ? errorToReport(error.errors[0], error.errors[1]) : error;
  } finally {
    decided.abort();
  }
}

async function initializeOverEitherTransport(options: HandshakeOptions): Promise<HandshakeResult> {
  try {
    return await initialize({ transport: "http" }, options);
  } catch (postError) {
    if (!(postError instanceof ResponseError) || !mayBeSse(postError)) throw postError;
    return initialize({ transport: "sse" }, options).catch((sseError: unknown) => {
      throw shouldReportSseError(sseError, postError) ? sseError : postError;
    });
  }
}

/**
 * Whether a failed POST suggests an HTTP+SSE server, which rejects the POST itself. A server that objects to the
 * message in it speaks Streamable HTTP.
 */
function mayBeSse(postError: ResponseError): boolean {
  if (postError.isChallenge || postError.status === 429 || offeredVersions(postError).length > 0) return false;
  return !postError.error || [400, 404, 405].includes(postError.status);
}

/** Whether, after both transports have failed, the error of HTTP+SSE is the one to report. */
function shouldReportSseError(sseError: unknown, postError: ResponseError): boolean {
  if (!(sseError instanceof ResponseError)) {
    return postError.status === 405 || (sseError instanceof ApiError && sseError.code === "protocol_error");
  }
  if (sseError.isChallenge || (sseError.error && sseError.status < 300)) return true;
  // Many sites refuse a POST to a page that is there.
  return (
    sseError.status === 200 &&
    (postError.status === 405 || (sseError.isWebPage && [403, 404, 501].includes(postError.status)))
  );
}

/**
 * Chooses the error to report when both handshakes have failed. It is usually that of `initialize`, because an old
 * server's error for `server/discover` says nothing useful.
 */
function errorToReport(discoverError: unknown, initializeError: unknown): unknown {
  if (isChallenge(initializeError)) return initializeError;
  if (isChallenge(discoverError)) return discoverError;
  const offered = offeredVersions(initializeError);
  if (isMethodNotFound(initializeError) || offered.includes(STATELESS_VERSION)) return discoverError;
  return offered.length > 0 && !offered.some(isHandshakeVersion) ? unknownVersionsError(offered) : initializeError;
}
