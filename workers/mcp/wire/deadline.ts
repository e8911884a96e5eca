import { LIMITS } from "../../contract/limits.ts";
import { ApiError } from "../../platform/errors.ts";
import { timedOut } from "../../platform/fetch.ts";

export interface Patience {
  /** The silence that is allowed. */
  timeoutMs: number;
  totalMs?: number;
  signal?: AbortSignal;
}

export interface Deadline {
  /** Aborts with a `timeout` error, or with the reason of the caller's signal. */
  signal: AbortSignal;
  /** A sign of life: the silence is counted from now. */
  touch(): void;
  /** Stops counting the silence until the returned function is called. The total time runs on. */
  suspend(): () => void;
}

/** Runs `work` under a deadline, and leaves no timer behind: a pending one keeps a Durable Object billed. */
export async function withDeadline<T>(
  url: string,
  { timeoutMs, totalMs = LIMITS.callMs, signal }: Patience,
  work: (deadline: Deadline) => Promise<T>,
): Promise<T> {
  signal?.throwIfAborted();
  const controller = new AbortController();
  const follow = () => controller.abort(signal?.reason);
  const total = setTimeout(() => controller.abort(tookTooLong(totalMs)), totalMs);
  let silence: ReturnType<typeof setTimeout> | null = null;
  let suspensions = 0;

  function touch() {
    if (silence) clearTimeout(silence);
    if (suspensions > 0 || timeoutMs > totalMs) return;
    silence = setTimeout(() => controller.abort(timedOut(new URL(url).host, timeoutMs)), timeoutMs);
  }

  function suspend() {
    suspensions++;
    touch();
    return () => {
      suspensions--;
      touch();
    };
  }

  signal?.addEventListener("abort", follow);
  touch();
  try {
    return await work({ signal: controller.signal, touch, suspend });
  } finally {
    suspend();
    clearTimeout(total);
    signal?.removeEventListener("abort", follow);
  }
}

function tookTooLong(totalMs: number): ApiError {
  const limit = totalMs > 60_000 ? `${totalMs / 60_000} minutes` : `${totalMs / 1000} seconds`;
  return new ApiError("timeout", `The server did not finish within the limit of ${limit}.`, {
    hint: "Have it do less in one request.",
  });
}
