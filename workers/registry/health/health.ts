import { and, avg, count, desc, eq, lt, ne, sql } from "drizzle-orm";
import type { JsonObject } from "../../contract/common.ts";
import type { Problem } from "../../contract/errors.ts";
import type { HealthHistory } from "../../contract/market/health.ts";
import type { Protocol } from "../../mcp/types.ts";
import { logFailure } from "../../platform/errors.ts";
import {
  commitBatch,
  database,
  isForeignKeyViolation,
  retryQuery,
  type Statement,
} from "../../platform/storage/database.ts";
import { daysAgo } from "../../platform/time.ts";
import { revisions } from "../tables.ts";
import { healthChangeStatements } from "./changes.ts";
import { health, healthChecks } from "./tables.ts";

const HISTORY_DAYS = 30;
const RECENT_CHECKS = 100;

/** The server that was contacted, with the revision whose URL was used. A `Connection` fits this type. */
interface ContactedServer {
  serverId: string;
  revision: number;
  url: string;
}

/** What one contact with a server showed about its health. */
export interface HealthObservation {
  online: boolean;
  /** The protocol that the server spoke. It is saved on the revision if it has changed. */
  protocol?: Protocol | null;
  /** The hash of what the server offers. It is set only if every user would have got the same. */
  fullOfferHash?: string;
  /** The same for a listing as the first release made it, with which only that release's revisions can be compared. */
  offerHash?: string;
}

/** Names the hash of an offer by how it was listed: with these capabilities, or as the first release did. */
export function observeOffer(
  { capabilities }: { capabilities: JsonObject | null },
  hash: string,
): Pick<HealthObservation, "fullOfferHash" | "offerHash"> {
  return capabilities ? { fullOfferHash: hash } : { offerHash: hash };
}

/** A server that asks for credentials, or rejects them, counts as online. */
export function isOnline(problem: Problem | null): boolean {
  return !problem || problem.code === "auth_required" || problem.code === "auth_rejected";
}

/** Records whether a server answered just now. It never throws. */
export async function recordHealth(env: Env, server: ContactedServer, observation: HealthObservation): Promise<void> {
  await commitBatch(env, recordHealthStatements(env, server, observation)).catch((error: unknown) => {
    if (!isForeignKeyViolation(error)) logFailure("A server's health was not noted", error);
  });
}

export function recordHealthStatements(
  env: Env,
  { serverId, revision, url }: ContactedServer,
  observation: HealthObservation,
): Statement[] {
  const db = database(env);
  const { online, protocol, offerHash, fullOfferHash } = observation;
  const set = { online, checkedAt: new Date(), offerHash, fullOfferHash };
  const upsertHealth = db
    .insert(health)
    .values({ serverId, url, ...set })
    .onConflictDoUpdate({ target: [health.serverId, health.url], set });
  const observed = [...healthChangeStatements(env, { serverId, url }, observation), upsertHealth];
  if (!protocol) return observed;
  const changed = ne(sql`coalesce(${revisions.protocol}, '')`, JSON.stringify(protocol));
  return [
    ...observed,
    db
      .update(revisions)
      .set({ protocol })
      .where(and(eq(revisions.serverId, serverId), eq(revisions.number, revision), changed)),
  ];
}

export async function readHealthHistory(env: Env, serverId: string): Promise<HealthHistory> {
  const db = database(env);
  const ofServer = eq(healthChecks.serverId, serverId);
  const day = sql<string>`date(${healthChecks.checkedAt} / 1000, 'unixepoch')`;
  const [days, recent] = await retryQuery(() =>
    db.batch([
      db
        .select({ day, checks: count(), online: count(healthChecks.latencyMs), latency: avg(healthChecks.latencyMs) })
        .from(healthChecks)
        .where(ofServer)
        .groupBy(day)
        .orderBy(day),
      db.select().from(healthChecks).where(ofServer).orderBy(desc(healthChecks.checkedAt)).limit(RECENT_CHECKS),
    ]),
  );
  const total = (field: "checks" | "online") => days.reduce((sum, row) => sum + row[field], 0);
  return {
    uptime: days.length > 0 ? total("online") / total("checks") : null,
    days: days.map(({ day, checks, online, latency }) => ({
      day,
      checks,
      uptime: online / checks,
      latencyMs: latency === null ? null : Math.round(Number(latency)),
    })),
    checks: recent.toReversed().map(({ checkedAt, latencyMs, problem }) => ({
      checkedAt: checkedAt.toISOString(),
      online: latencyMs !== null,
      latencyMs,
      problem,
    })),
  };
}

export function expireHealthChecksStatement(env: Env): Statement {
  return database(env)
    .delete(healthChecks)
    .where(lt(healthChecks.checkedAt, daysAgo(HISTORY_DAYS)));
}
