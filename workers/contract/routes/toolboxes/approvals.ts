import { PageQuery, pageOf } from "../../common.ts";
import { Approval, ApprovalCount, ApprovalDecision } from "../../toolboxes/approvals.ts";
import type { RouteTable } from "../declaration.ts";

/** The routes for the calls that the gateway holds until a person has approved them. */
export const APPROVAL_ROUTES = {
  "GET /approvals": {
    summary: "List the gateway calls that wait for your approval",
    access: "user",
    query: PageQuery,
    response: pageOf(Approval),
  },
  "GET /approvals/count": {
    summary: "Count the gateway calls that wait for your approval",
    access: "user",
    response: ApprovalCount,
  },
  "GET /approvals/{id}": { summary: "Read an approval, also after its decision", access: "user", response: Approval },
  "POST /approvals/{id}/decision": {
    summary: "Approve or deny a gateway call. This needs the cookie, and refuses a token",
    access: "user",
    body: ApprovalDecision,
    response: Approval,
  },
} satisfies RouteTable;
