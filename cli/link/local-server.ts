import type { Problem } from "../../workers/contract/errors.ts";
import { explain, type PlainReason } from "../../workers/contract/reasons/explain.ts";
/**
 * A server on this machine, exposed as Streamable HTTP. Its address is fixed when it is opened, so a request has none.
 */
export interface LocalServer {
  /** The name that the server reports, if that is known. */
  name?: string;
  fetch(request: { method: string; headers: Headers; body: string; signal: AbortSignal }): Promise<Response>;
  /** This fires `change` when the server's tools, prompts or resources have changed. */
  lists: EventTarget;
  /** This resolves with the reason, if the server ends by itself. */
  ended: Promise<string>;
  close(): Promise<void>;
}

/** How to start or reach a local server, as given on the command line or in a config file. */
export type LinkTarget =
  | { kind: "stdio"; command: string; args: string[]; env?: Record<string, string>; cwd?: string }
  | { kind: "http" | "sse"; url: string; headers: Record<string, string> };

export type LinkLogger = (line: string) => void;

/** Says why a request to the local server got no answer. Madang is sent only a fixed reason, and so nothing local. */
export class LocalServerError extends Error {
  readonly problem: Problem;

  constructor(reason: Extract<PlainReason<"unreachable">, `linked_server_${string}`>) {
    const problem = explain(reason);
    super(problem.message);
    this.problem = problem;
  }
}
