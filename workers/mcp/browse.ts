import type { z } from "zod";
import type { JsonObject } from "../contract/common.ts";
import { ApiError } from "../platform/errors.ts";
import { outcomeOfError } from "./diagnosis.ts";
import { parseLeniently } from "./lenient.ts";
import { type ListItems, readList } from "./lists.ts";
import type { Sessions } from "./sessions.ts";
import type { Endpoint, RequestOutcome } from "./types.ts";
import { withDeadline } from "./wire/deadline.ts";
import { ResponseError, RPC_CODES } from "./wire/response-error.ts";

const TIMEOUTS = { timeoutMs: 20_000, totalMs: 60_000 };

export interface BrowseOptions {
  sessions: Sessions;
}

type SendRequest = (method: string, params: JsonObject) => Promise<JsonObject>;

/** Runs read-only requests under one deadline, and returns a failure as an outcome instead of throwing it. */
export async function browse<Result>(
  endpoint: Endpoint,
  { sessions }: BrowseOptions,
  read: (send: SendRequest) => Promise<Result>,
): Promise<RequestOutcome<Result>> {
  try {
    const result = await withDeadline(endpoint.url, TIMEOUTS, (deadline) =>
      read(async (method, params) => {
        const raw = await sessions.send(endpoint, { method, params, deadline });
        if (raw.resultType !== "input_required") return raw;
        throw new ApiError("protocol_error", "The server wants to ask you something before it answers.", {
          hint: "Madang passes on a server's questions during tool calls only.",
        });
      }),
    );
    return { kind: "result", result };
  } catch (error) {
    return outcomeOfError(error, endpoint);
  }
}

/** Reads the valid items of a paginated list. If the server does not know the method, the list is empty. */
export async function browseList<Item>(
  send: SendRequest,
  list: { method: string; field: string; item: z.ZodType<Item> },
) {
  const { items, exceeded } = await readList(list.field, (params) => send(list.method, params)).catch(
    (error: unknown): ListItems => {
      if (error instanceof ResponseError && error.error?.code === RPC_CODES.methodNotFound) return { items: [] };
      throw error;
    },
  );
  return { items: items.flatMap((item) => parseLeniently(list.item, item) ?? []), truncated: exceeded !== undefined };
}
