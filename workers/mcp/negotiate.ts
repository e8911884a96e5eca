import { ApiError } from "../platform/errors.ts";
import { within } from "../platform/waits.ts";
import { type Attempt, discover, type Greeting, initialize, isHandshakeVersion, offeredVersions } from "./handshake.ts";
import type { Protocol } from "./types.ts";
import { isStateless, STATELESS_VERSION, unknownVersions } from "./versions.ts";
import { isChallenge, Refusal, RPC_CODES } from "./wire/refusal.ts";

/** How long `server/discover` has to itself. An old server may never answer it, and a new one may be starting up. */
const HEAD_START_MS = 1500;
/** How much longer it has once the older handshake is done: a server that has just started may speak both. */
const GRACE_MS = 1000;

/** Greets a server in the protocol that is remembered, and detects its protocol if there is none or that fails. */
export async function negotiate(attempt: Attempt, remembered?: Protocol | null): Promise<Greeting> {
  if (!remembered) return detect(attempt);
  try {
    return await (isStateless(remembered) ? discover(attempt) : initialize(remembered.transport, attempt));
  } catch (error) {
    const answered = error instanceof Refusal || (error instanceof ApiError && error.code === "protocol_error");
    if (!answered || isChallenge(error)) throw error;
    return detect(attempt);
  }
}

async function detect(attempt: Attempt): Promise<Greeting> {
  const decided = new AbortController();
  const signal = AbortSignal.any([attempt.deadline.signal, decided.signal]);
  const racing = { ...attempt, deadline: { ...attempt.deadline, signal } };
  const newer = discover(racing);
  const early = await within(HEAD_START_MS, newer);
  if (early) return early;

  const older = greetOlder(racing);
  older.catch((error: unknown) => isChallenge(error) && decided.abort());
  try {
    const first = await Promise.any([newer, older]);
    const winner = (await within(GRACE_MS, newer)) ?? first;
    older.then(
      ({ channel }) => channel === winner.channel || channel.closing.abort(),
      () => {},
    );
    return winner;
  } catch (error) {
    throw error instanceof AggregateError ? moreTelling(error.errors[0], error.errors[1]) : error;
  } finally {
    decided.abort();
  }
}

async function greetOlder(attempt: Attempt): Promise<Greeting> {
  try {
    return await initialize("http", attempt);
  } catch (posted) {
    if (!(posted instanceof Refusal) || !mayBeSse(posted)) throw posted;
    return initialize("sse", attempt).catch((got: unknown) => {
      throw sseSaysMore(got, posted) ? got : posted;
    });
  }
}

/** An HTTP+SSE server turns a POST away. One that objects to what was in it speaks Streamable HTTP. */
function mayBeSse(posted: Refusal): boolean {
  if (posted.isChallenge || posted.status === 429 || offeredVersions(posted).length > 0) return false;
  return !posted.error || [400, 404, 405].includes(posted.status);
}

/** When both transports have failed: whether the failure of HTTP+SSE is the one to report. */
function sseSaysMore(got: unknown, posted: Refusal): boolean {
  if (!(got instanceof Refusal)) {
    return posted.status === 405 || (got instanceof ApiError && got.code === "protocol_error");
  }
  if (got.isChallenge || (got.error && got.status < 300)) return true;
  // Many sites refuse a POST to a page that is there.
  return got.status === 200 && (posted.status === 405 || (got.isPage && [403, 404, 501].includes(posted.status)));
}

/** An old server's objection to `server/discover` says nothing, so the older handshake's failure is the usual one. */
function moreTelling(fromNewer: unknown, fromOlder: unknown): unknown {
  if (isChallenge(fromOlder)) return fromOlder;
  if (isChallenge(fromNewer)) return fromNewer;
  const offered = offeredVersions(fromOlder);
  const hasNoHandshake = fromOlder instanceof Refusal && fromOlder.error?.code === RPC_CODES.methodNotFound;
  if (hasNoHandshake || offered.includes(STATELESS_VERSION)) return fromNewer;
  return offered.length > 0 && !offered.some(isHandshakeVersion) ? unknownVersions(offered) : fromOlder;
}
