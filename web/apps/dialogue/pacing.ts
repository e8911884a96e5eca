type Limiter = <Result>(work: () => Promise<Result>) => Promise<Result>;

/** Returns a function that runs its work in order, `atOnce` at a time, and refuses any while `waiting` others wait. */
export function limitConcurrency({ atOnce, waiting }: { atOnce: number; waiting: number }): Limiter {
  const queue: (() => void)[] = [];
  let running = 0;
  return async (work) => {
    if (queue.length >= waiting) throw new Error(`More than ${waiting} requests are waiting.`);
    if (running < atOnce) running++;
    else await new Promise<void>((resolve) => queue.push(resolve));
    try {
      return await work();
    } finally {
      const next = queue.shift();
      if (next) next();
      else running--;
    }
  };
}

/**
 * Wraps `work` so that its runs are `gapMs` apart. The first call runs at once. Those that come during a run or its gap
 * share the next run, which has the newest value.
 */
export function coalesce<Value>(gapMs: number, work: (value: Value) => Promise<void>): (value: Value) => Promise<void> {
  let free: Promise<unknown> = Promise.resolve();
  let newest: Value;
  let next: Promise<void> | undefined;
  return (value) => {
    newest = value;
    if (next) return next;
    next = free.then(() => {
      next = undefined;
      return work(newest);
    });
    free = next.catch(() => {}).then(() => new Promise((resolve) => setTimeout(resolve, gapMs)));
    return next;
  };
}
