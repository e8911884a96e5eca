import { toPrintable } from "./terminal.ts";

/** An error whose message is all the user needs. Any other error is shown with its stack. */
export class CliError extends Error {}

/** Returns the message of the innermost cause, because `fetch` wraps every cause in the same generic message. */
export function rootCauseMessage(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  const inner = error instanceof AggregateError ? error.errors[0] : error.cause;
  return inner instanceof Error ? rootCauseMessage(inner) : error.message;
}

export function printError(error: unknown): void {
  console.error(error instanceof CliError ? toPrintable(error.message) : error);
}
