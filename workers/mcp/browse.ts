import type { z } from "zod";
import type { JsonObject } from "../contract/common.ts";
import { ApiError } from "../platform/errors.ts";
import { failedOutcome } from "./diagnosis.ts";
import { salvage } from "./lenient.ts";
import { type Listed, readList } from "./lists.ts";
import type { Sessions } from "./sessions.ts";
import type { Endpoint, Outcome } from "./types.ts";
import { withDeadline } from "./wire/deadline.ts";
import { Refusal, RPC_CODES } from "./wire/refusal.ts";

const PATIENCE = { timeoutMs: 20_000, totalMs: 60_000 };

export interface BrowseOptions {
  sessions: Sessions;
}

type Send = (method: string, params: JsonObject) => Promise<JsonObject>;

/** Runs requests that only read, under one deadline, and turns their failure into a value. */
export async function browse<Result>(
  endpoint: Endpoint,
  { sessions }: BrowseOptions,
  read: (send: Send) => Promise<Result>,
): Promise<Outcome<Result>> {
  try {
    const result = await withDeadline(endpoint.url, PATIENCE, (deadline) =>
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
    return failedOutcome(error, endpoint);
  }
}

/** The usable items of a list. A server that does not know the method has none. */
export async function browseList<Item>(send: Send, list: { method: string; field: string; item: z.ZodType<Item> }) {
  const { items, exceeded } = await readList(list.field, (params) => send(list.method, params)).catch(
    (error: unknown): Listed => {
      if (error instanceof Refusal && error.error?.code === RPC_CODES.methodNotFound) return { items: [] };
      throw error;
    },
  );
  return { items: items.flatMap((item) => salvage(list.item, item) ?? []), truncated: exceeded !== undefined };
}
