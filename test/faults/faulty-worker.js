// The production bundle, wrapped so that a test can inject faults into its Durable Objects' storage, D1 and KV.
// `startFaultyProduct` serves this file beside the bundle's index.js.
import worker, {
  Dialogue as RealDialogue,
  Gateway as RealGateway,
  Grant as RealGrant,
  Webhook as RealWebhook,
} from "./index.js";

export * from "./index.js";

/**
 * The fault plans, keyed by the name of a dialogue's, gateway's or webhook's object, or by "grant" for all credential
 * objects. A plan has for each kind of operation a map from its number (or "all") to its fault. The kinds `d1` and `kv`
 * fail, and with `unreadable` D1's reads do too. Any other kind is a write to the object's storage, which restarts it.
 */
const plans = new Map();

/** Counts an operation, and returns "before" or "after" when it is to fail before or after it takes effect. */
function nextFault(planKey, kind) {
  const plan = plans.get(planKey);
  if (!plan) return undefined;
  plan.counts[kind] = (plan.counts[kind] ?? 0) + 1;
  return plan[kind]?.[plan.counts[kind]] ?? plan[kind]?.all;
}

const isRead = ({ statement }) => statement.startsWith("select");

/** Wraps a binding so that the named methods fail as the plan says. A D1 batch that only reads never fails. */
function injectFaults(target, methods, planKey, kind) {
  return new Proxy(target, {
    get(_, name) {
      if (typeof target[name] !== "function") return target[name];
      if (!methods.includes(name)) return target[name].bind(target);
      return async (...args) => {
        const fault = !(kind === "d1" && args[0].every(isRead)) && nextFault(planKey, kind);
        const result = fault === "before" ? undefined : await target[name](...args);
        if (fault) throw new Error(`A scripted ${kind} fault`);
        return result;
      };
    },
  });
}

function faultyEnv(env, planKey) {
  return {
    ...env,
    DB: new Proxy(injectFaults(env.DB, ["batch"], planKey, "d1"), {
      get(db, name) {
        if (name === "prepare" && plans.get(planKey)?.unreadable) throw new Error("A scripted D1 outage");
        return db[name];
      },
    }),
    KV: injectFaults(env.KV, ["get", "put", "delete"], planKey, "kv"),
  };
}

/** Adds the characters of a stored value to an object's counts, under a name such as `file read`. */
function countCharacters(planKey, name, value) {
  const { counts } = plans.get(planKey) ?? {};
  if (counts) counts[name] = (counts[name] ?? 0) + (JSON.stringify(value)?.length ?? 0);
  return value;
}

/** A stored value's kind is the first word of its key, such as `audit`. The parts of a long value are of its kind. */
const kindOf = (key) => /^(?:part:\d+:)?(\w*)/.exec(key)[1];

/** Makes an object restart at its writes as its plan says, and counts what it reads and writes. */
function withFaultyStorage(ctx) {
  const { kv } = ctx.storage;
  const planKey = ctx.id.name;
  const read = (key, value) => countCharacters(planKey, `${kindOf(key)} read`, value);
  const get = (key) => read(key, kv.get(key));
  function* list(options) {
    for (const [key, value] of kv.list(options)) yield [key, read(key, value)];
  }
  const put = (key, value) => {
    const fault = nextFault(planKey, kindOf(key));
    countCharacters(planKey, `${kindOf(key)} written`, value);
    if (fault === "before") ctx.abort("A scripted restart");
    kv.put(key, value);
    if (fault === "after") ctx.storage.sync().then(() => ctx.abort("A scripted restart"));
  };
  const value = { put, get, list, delete: kv.delete.bind(kv) };
  Object.defineProperty(ctx.storage, "kv", { value });
  return ctx;
}

const withFaults = (RealObject) =>
  class extends RealObject {
    constructor(ctx, env) {
      super(withFaultyStorage(ctx), faultyEnv(env, ctx.id.name));
    }
  };

export const Gateway = withFaults(RealGateway);
export const Webhook = withFaults(RealWebhook);

export class Dialogue extends withFaults(RealDialogue) {
  restart() {
    this.ctx.abort("A scripted restart");
  }

  async contents() {
    return { keys: [...(await this.ctx.storage.list()).keys()], alarm: await this.ctx.storage.getAlarm() };
  }

  /** Runs the alarm as it would be run `days` from now. */
  async alarmIn(days) {
    const { now } = Date;
    Date.now = () => now() + days * 86_400_000;
    await this.alarm().finally(() => {
      Date.now = now;
    });
  }
}

export class Grant extends RealGrant {
  constructor(ctx, env) {
    super(ctx, faultyEnv(env, "grant"));
  }
}

/**
 * The round-trip limit in force, or null. `made` is the length of the longest chain so far of D1 requests in which each
 * began after the one before it had ended. `held` counts the requests that the limit has made wait.
 */
let trips = null;
let countingTrips = false;

/** Holds each D1 request that would make a chain longer than `limit`, until the limit is lifted with null. */
function limitTrips(env, limit) {
  trips = limit === null ? null : { limit, made: 0, held: 0 };
  if (countingTrips) return;
  countingTrips = true;
  countTrips(Object.getPrototypeOf(env.DB), "batch");
  for (const name of ["all", "first", "raw", "run"]) countTrips(Object.getPrototypeOf(env.DB.prepare("")), name);
}

function countTrips(prototype, name) {
  const send = prototype[name];
  prototype[name] = async function (...args) {
    const counted = trips;
    if (!counted) return send.apply(this, args);
    const trip = counted.made + 1;
    if (trip > counted.limit) counted.held++;
    // The limit is polled, because one request cannot resolve another request's promise.
    while (trip > counted.limit && trips === counted) await scheduler.wait(5);
    const result = await send.apply(this, args);
    counted.made = Math.max(counted.made, trip);
    return result;
  };
}

/** The D1 requests and the rows that they have read since `takeReadCount` was last called. */
let reads = null;

/** Returns the count so far, and starts a new one. */
function takeReadCount(env) {
  const counted = reads;
  reads = { requests: 0, rows: 0 };
  if (counted) return counted;
  const statement = Object.getPrototypeOf(env.DB.prepare(""));
  const { all, raw } = statement;
  countReads(Object.getPrototypeOf(env.DB), "batch");
  for (const name of ["all", "run"]) countReads(statement, name);
  // `raw` reports no count, so a statement that only reads is run a second time for it.
  statement.raw = async function (...args) {
    const current = reads;
    current.requests++;
    const rows = isRead(this) ? (await all.call(this)).meta.rows_read : 0;
    current.rows += rows;
    return raw.apply(this, args);
  };
}

function countReads(prototype, name) {
  const send = prototype[name];
  prototype[name] = async function (...args) {
    const current = reads;
    current.requests++;
    const result = await send.apply(this, args);
    for (const { meta } of [result].flat()) current.rows += meta.rows_read;
    return result;
  };
}

/** Whether a request with the header `x-hold-body` is waiting for its body, which it gets at `releaseBody`. */
let isBodyHeld = false;

/** Madang learns who is calling before it reads a body, so a held body stops a write between those two steps. */
async function withHeldBody(request) {
  const bytes = await request.bytes();
  async function pull(controller) {
    isBodyHeld = true;
    while (isBodyHeld) await scheduler.wait(5);
    controller.enqueue(bytes);
    controller.close();
  }
  return new Request(request, { body: new ReadableStream({ pull }, { highWaterMark: 0 }) });
}

/** The functions that a test can call by posting `[name, ...args]` to /api/faults. */
const controls = {
  limitTrips,
  takeReadCount,
  isBodyHeld: () => isBodyHeld,
  releaseBody() {
    isBodyHeld = false;
  },
  runScheduled: (env) => worker.scheduled({}, env),
  heldRequests: () => trips.held,
  setFaultPlan: (_env, planKey, plan) => void plans.set(planKey, { ...plan, counts: {} }),
  operationCounts: (_env, planKey) => plans.get(planKey).counts,
  callObject: (env, planKey, method, ...args) => env.DIALOGUE.getByName(planKey)[method](...args),
  restart: (env, planKey) =>
    env.DIALOGUE.getByName(planKey)
      .restart()
      .catch(() => null),
  kvKeys: async (env) => [...(await env.KV.list()).keys, ...(await env.OAUTH_KV.list()).keys].map(({ name }) => name),
  query: async (env, sql, ...values) =>
    (
      await env.DB.prepare(sql)
        .bind(...values)
        .all()
    ).results,
};

export default {
  async fetch(request, env, ctx) {
    if (request.headers.has("x-hold-body")) return worker.fetch(await withHeldBody(request), env, ctx);
    if (new URL(request.url).pathname !== "/api/faults") return worker.fetch(request, env, ctx);
    const [name, ...args] = await request.json();
    return Response.json((await controls[name](env, ...args)) ?? null);
  },
};
