import { LIMITS } from "../../contract/limits.ts";
import { type ApiError, apiError } from "../../platform/errors.ts";
import { timeoutError } from "../../platform/outbound/fetch.ts";

export interface Timeouts {
  /** The idle timeout: how long the server may show no sign of activity. */
  timeoutMs: number;
  totalMs?: number;
  signal?: AbortSignal;
}

export interface Deadline {
  /** Aborts with a `timeout` error, or with the reason of the caller's signal. */
  signal: AbortSignal;
  /** Restarts the idle timeout. */
  touch(): void;
  /** Suspends the idle timeout until the returned function is called. The total timeout keeps running. */
  suspend(): () => void;
}

/** Runs `work` under a deadline, and leaves no timer behind: a pending one keeps a Durable Object billed. */
export async function withDeadline<T>(
  url: string,
  { timeoutMs, totalMs = LIMITS.callMs, signal }: Timeouts,
  work: (deadline: Deadline) => Promise<T>,
): Promise<T> {
  signal?.throwIfAborted();
  const controller = new AbortController();
  const forwardAbort = () => controller.abort(signal?.reason);
  const totalTimer = setTimeout(() => controller.abort(totalTimeoutError(totalMs)), totalMs);
  let idleTimer: ReturnType<typeof setTimeout> | null = null;
  let suspensions = 0;

  function touch() {
    if (idleTimer) clearTimeout(idleTimer);
    if (suspensions > 0 || timeoutMs > totalMs) return;
    idleTimer = setTimeout(() => controller.abort(timeoutError(new URL(url).host, timeoutMs)), timeoutMs);
  }

  function suspend() {
    suspensions++;
    touch();
    return () => {
      suspensions--;
      touch();
    };
  }

  signal?.addEventListener("abort", forwardAbort);
  touch();
  try {
    return await work({ signal: controller.signal, touch, suspend });
  } finally {
    suspend();
    clearTimeout(totalTimer);
    signal?.removeEventListener("abort", forwardAbort);
  }
}

function totalTimeoutError(totalMs: number): ApiError {
  return totalMs > 60_000
    ? apiError("unfinished_after_minutes", { minutes: totalMs / 60_000 })
    : apiError("unfinished_after_seconds", { seconds: totalMs / 1000 });
}
