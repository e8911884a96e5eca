import { and, desc, eq, exists, gt, lte, ne, notExists, type SQL, sql } from "drizzle-orm";
import type { UserPrincipal } from "../../access/principal.ts";
import { isAllowed, isOwnedBy } from "../../access/sql.ts";
import { assertOwnerExistsStatement, isToolboxOfDeletedTeam } from "../../accounts/teams/owners.ts";
import { auditStatement } from "../../audit/entries.ts";
import { LIMITS } from "../../contract/limits.ts";
import type { Approval, ApprovalDecision } from "../../contract/toolboxes/approvals.ts";
import { sha256 } from "../../platform/bytes.ts";
import { apiError } from "../../platform/errors.ts";
import { database, retryQuery, type Statement } from "../../platform/storage/database.ts";
import { canonicalJson } from "../../registry/revisions/snapshots.ts";
import { approvals } from "../tables.ts";

type Row = typeof approvals.$inferSelect;

/** A call that needs approval. `serverId`, `revision` and `holderId` are not stored, but go into the row's `callHash`. */
type HeldCall = Omit<Row, "id" | "callHash" | "status" | "isRepeat" | "createdAt" | "expiresAt"> & {
  serverId: string;
  revision: number;
  /** Whose credential the call is sent with. */
  holderId: string;
};

export type ClaimedApproval = Pick<Row, "id" | "status" | "isRepeat" | "expiresAt">;

const isWaiting = () => and(eq(approvals.status, "waiting"), gt(approvals.expiresAt, new Date()));
const isExpired = () => lte(approvals.expiresAt, new Date());
const mayDecide = (principal: UserPrincipal) => isAllowed(principal, "approval.decide", approvals);

/**
 * Finds a call's approval, or opens one. If it gives the status `approved`, it has also used the approval up, and the
 * caller is the only one who may run the call. It gives undefined if too many calls wait already.
 */
export async function claimApproval(env: Env, call: HeldCall): Promise<ClaimedApproval | undefined> {
  const { ownerId, bearerId, toolboxId, serverId, revision, holderId, tool } = call;
  const callHash = await sha256(
    canonicalJson([bearerId, toolboxId, serverId, revision, holderId, tool, call.arguments]),
  );
  const db = database(env);
  const isSameCall = eq(approvals.callHash, callHash);
  const { id, status, isRepeat, expiresAt } = approvals;
  const unused = db
    .select({ id, status, isRepeat, expiresAt })
    .from(approvals)
    .where(and(isSameCall, ne(status, "used")));
  const hasRun = exists(db.select({ id }).from(approvals).where(isSameCall));
  const [json, now] = [JSON.stringify(call.arguments), Date.now()];
  // The batch is one transaction, so of two racing retries only the first finds the approval unused.
  const [, , , [approval]] = await db.batch([
    assertOwnerExistsStatement(env, ownerId),
    db.delete(approvals).where(and(isOwnedBy(approvals.ownerId, ownerId), isExpired())),
    db.insert(approvals).select(
      sql`select ${crypto.randomUUID()}, ${callHash}, 'waiting', ${ownerId}, ${bearerId}, ${call.client},
        ${call.clientType}, ${toolboxId}, ${call.toolbox}, ${call.server}, ${tool}, ${hasRun}, ${now},
        ${now + LIMITS.approvalMs}, ${json}
        where ${notExists(unused)} and ${hasRoomFor(call, json)}`,
    ),
    unused,
    db
      .update(approvals)
      .set({ status: "used" })
      .where(and(isSameCall, eq(status, "approved"))),
  ]);
  return approval;
}

function hasRoomFor({ ownerId, bearerId }: HeldCall, json: string): SQL {
  return sql`(select count(*) < ${LIMITS.approvalsPerOwner}
    and total(${eq(approvals.bearerId, bearerId)}) < ${LIMITS.approvalsPerClient}
    and total(length(${approvals.arguments})) <= ${LIMITS.approvalCharactersPerOwner - json.length}
    from ${approvals} where ${and(isOwnedBy(approvals.ownerId, ownerId), isWaiting())})`;
}

export async function hasDecision(env: Env, id: string): Promise<boolean> {
  const decided = and(eq(approvals.id, id), ne(approvals.status, "waiting"));
  return (await retryQuery(() => database(env).$count(approvals, decided))) > 0;
}

export async function listWaitingApprovals(env: Env, principal: UserPrincipal): Promise<Approval[]> {
  return selectApprovals(env, and(mayDecide(principal), isWaiting()));
}

export async function countWaitingApprovals(env: Env, principal: UserPrincipal): Promise<number> {
  return database(env).$count(approvals, and(mayDecide(principal), isWaiting()));
}

export async function getApproval(env: Env, principal: UserPrincipal, id: string): Promise<Approval> {
  const [approval] = await selectApprovals(env, and(eq(approvals.id, id), mayDecide(principal)));
  if (!approval) throw apiError("approval_not_found");
  return approval;
}

/** Takes the first decision about a call, and no later one. The decision then holds for the full time. */
export async function decideApproval(
  env: Env,
  principal: UserPrincipal,
  id: string,
  { decision }: ApprovalDecision,
): Promise<Approval> {
  const db = database(env);
  const isDecided = and(eq(approvals.id, id), mayDecide(principal), isWaiting());
  const { bearerId: target, toolbox, server, tool } = approvals;
  const fact = { action: "approval.decided", detail: decision, target, toolbox, server, tool } as const;
  const [, [decided]] = await db.batch([
    auditStatement(env, principal, fact, { from: approvals, where: isDecided }),
    db
      .update(approvals)
      .set({
        status: decision === "approve" ? "approved" : "denied",
        expiresAt: new Date(Date.now() + LIMITS.approvalMs),
      })
      .where(isDecided)
      .returning(),
  ]);
  if (decided) return toApproval(decided);
  const { status } = await getApproval(env, principal, id);
  throw apiError(status === "expired" ? "approval_expired" : "approval_already_decided");
}

export function exportApprovals(env: Env, userId: string): Promise<Approval[]> {
  return selectApprovals(env, isOwnedBy(approvals.ownerId, userId));
}

/** Erases an owner's approvals: all of them, or those of one token or client. */
export function deleteApprovalsStatement(env: Env, ownerId: string, bearerId?: string): Statement {
  const ofBearer = bearerId === undefined ? undefined : eq(approvals.bearerId, bearerId);
  return database(env)
    .delete(approvals)
    .where(and(isOwnedBy(approvals.ownerId, ownerId), ofBearer));
}

export function deleteToolboxApprovalsStatement(env: Env, toolboxId: string): Statement {
  return database(env).delete(approvals).where(eq(approvals.toolboxId, toolboxId));
}

/** Erases the approvals of a team's toolboxes, in the batch that deletes the team and only if it does. */
export function eraseDeletedTeamApprovalsStatement(env: Env, slug: string): Statement {
  return database(env).delete(approvals).where(isToolboxOfDeletedTeam(approvals.toolbox, slug));
}

export async function eraseExpiredApprovals(env: Env): Promise<void> {
  await database(env).delete(approvals).where(isExpired());
}

async function selectApprovals(env: Env, where: SQL | undefined): Promise<Approval[]> {
  const rows = await database(env)
    .select()
    .from(approvals)
    .where(where)
    .orderBy(desc(approvals.createdAt), approvals.id);
  return rows.map(toApproval);
}

function toApproval({
  callHash: _hash,
  ownerId: _owner,
  bearerId: _bearer,
  toolboxId: _toolbox,
  ...row
}: Row): Approval {
  const isOpen = row.status === "waiting" || row.status === "approved";
  return {
    ...row,
    status: isOpen && row.expiresAt <= new Date() ? "expired" : row.status,
    createdAt: row.createdAt.toISOString(),
    expiresAt: row.expiresAt.toISOString(),
  };
}
