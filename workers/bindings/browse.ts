import type { BrowseOptions } from "../mcp/browse.ts";
import { openSessions } from "../mcp/sessions.ts";
import type { Endpoint, RequestOutcome } from "../mcp/types.ts";
import { ApiError } from "../platform/errors.ts";
import { requireConnection } from "./connections.ts";
import type { ToolboxRef } from "./toolboxes.ts";
import { withCredential } from "./with-credential.ts";

/** Reads resources or prompts from a server with the user's credential. A failure is an `ApiError` with its cause. */
export async function browseServer<Result>(
  env: Env,
  toolbox: ToolboxRef,
  slug: string,
  read: (endpoint: Endpoint, options: BrowseOptions) => Promise<RequestOutcome<Result>>,
): Promise<Result> {
  const connection = await requireConnection(env, toolbox, slug);
  const sessions = openSessions();
  const outcome = await withCredential<Exclude<RequestOutcome<Result>, { kind: "challenge" }>>(
    env,
    connection,
    (endpoint) => read(endpoint, { sessions }),
  ).finally(() => sessions.close());
  if (outcome.kind === "result") return outcome.result;
  throw ApiError.from(outcome.problem);
}
