/** Waits for `promise`, but rejects as soon as `signal` aborts, even if the awaited work ignores the signal. */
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

/** Returns the promise's value if it arrives within `ms`, or undefined if the promise is late or rejects. */
export function valueWithin<T>(ms: number, promise: Promise<T>): Promise<T | undefined> {
  const timeout = Promise.withResolvers<undefined>();
  const timer = setTimeout(() => timeout.resolve(undefined), ms);
  return Promise.race([promise.catch(() => undefined), timeout.promise]).finally(() => clearTimeout(timer));
}

/** Waits for `ms`, or rejects with the reason of `signal` if that aborts first. */
export async function sleep(ms: number, signal: AbortSignal): Promise<void> {
  const { promise, resolve } = Promise.withResolvers<void>();
  const timer = setTimeout(resolve, ms);
  await unlessAborted(promise, signal).finally(() => clearTimeout(timer));
}
