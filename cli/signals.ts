import { CliError } from "./errors.ts";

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

/** Waits for `work`, but throws an error with `message` if the command is asked to end first. */
export function unlessInterrupted<Result>(work: Promise<Result>, message: string): Promise<Result> {
  return Promise.race([work, waitForInterrupt().then(() => Promise.reject(new CliError(message)))]);
}
