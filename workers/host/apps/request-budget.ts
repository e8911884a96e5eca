import { explain } from "../../contract/reasons/explain.ts";
import { ApiError } from "../../platform/errors.ts";

/** What one app may ask of Madang. An app that polls twice a second stays well within it. */
const BUDGET = { perMinute: 300, atOnce: 8 };
const MINUTE_MS = 60_000;

/** Runs a request of the app of a call, or refuses it if that app has made too many. */
export type RequestBudget = <Result>(callId: string, request: () => Promise<Result>) => Promise<Result>;

/** The counts are in memory. An object that a busy app keeps calling is not evicted, so they last while they matter. */
export function openRequestBudget(now = Date.now): RequestBudget {
  const spent = new Map<string, { since: number; count: number; running: number }>();
  return async (callId, request) => {
    const app = spent.get(callId) ?? { since: now(), count: 0, running: 0 };
    spent.set(callId, app);
    if (now() - app.since >= MINUTE_MS) Object.assign(app, { since: now(), count: 0 });
    if (app.count >= BUDGET.perMinute || app.running >= BUDGET.atOnce) {
      throw new ApiError(explain("too_many_app_requests", BUDGET));
    }
    app.count++;
    app.running++;
    return request().finally(() => app.running--);
  };
}
