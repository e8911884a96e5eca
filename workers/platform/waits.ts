/** Stops waiting when `signal` aborts, whether or not what is awaited heeds it. */
export function unlessAborted<T>(promise: Promise<T>, signal: AbortSignal): Promise<T> {
  return new Promise((resolve, reject) => {
    const abort = () => reject(signal.reason);
    if (signal.aborted) abort();
    else signal.addEventListener("abort", abort);
    promise.then(resolve, reject).finally(() => signal.removeEventListener("abort", abort));
  });
}

export function whenAborted(signal: AbortSignal): Promise<void> {
  return unlessAborted(new Promise<void>(() => {}), signal).catch(() => {});
}

/** The promise's value if it comes within `ms`. Undefined if it is later or fails. */
export function within<T>(ms: number, promise: Promise<T>): Promise<T | undefined> {
  const late = Promise.withResolvers<undefined>();
  const timer = setTimeout(() => late.resolve(undefined), ms);
  return Promise.race([promise.catch(() => undefined), late.promise]).finally(() => clearTimeout(timer));
}

/** Rejects with the reason of `signal` if that aborts first. */
export async function sleep(ms: number, signal: AbortSignal): Promise<void> {
  const { promise, resolve } = Promise.withResolvers<void>();
  const timer = setTimeout(resolve, ms);
  await unlessAborted(promise, signal).finally(() => clearTimeout(timer));
}
