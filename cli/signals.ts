const parent = process.ppid;

/** Resolves once the user or the system asks this command to end, or the wrapper that started it has been killed. */
export function waitForInterrupt(): Promise<void> {
  return new Promise((resolve) => {
    for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => resolve());
    // The wrappers are bin.js on an old Node, and npm.
    if (process.send || /^(start|dev|npx)$/.test(process.env.npm_lifecycle_event ?? "")) {
      setInterval(() => process.ppid !== parent && resolve(), 200).unref();
    }
  });
}
