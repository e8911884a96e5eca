import { type SignedInUser, withToken } from "./caller.ts";
import { sendToGateway } from "./gateway.ts";
import { expectSuccess, registerDraft } from "./market.ts";

/** The id in the link that a held call was answered with. */
export function approvalIdIn(answer: unknown) {
  return /\/approvals\/([\da-f-]{36})/.exec(JSON.stringify(answer))?.[1];
}

export function decide(user: SignedInUser, id: string, decision = "approve") {
  return user.post(`/approvals/${id}/decision`, { decision });
}

/** Makes the toolbox `held`, whose writes Madang approves, with a new server and a token named "Night agent". */
export async function addHoldingToolbox(user: SignedInUser, serverOptions = {}, toolboxOptions = {}) {
  const { mcp, slug } = await registerDraft(user, serverOptions);
  await expectSuccess(user.post("/toolboxes", { slug: "held", gatewayApproval: "madang", ...toolboxOptions }));
  await expectSuccess(user.put(`/toolboxes/held/servers/${slug}`));
  const { token } = await withToken(user, { name: "Night agent", toolbox: "held" });
  /** Calls the server's `save_note` at the merged endpoint, as a client that has declared nothing. */
  async function save(input: object = { text: "Milk" }, bearer = token) {
    const params = { name: `${slug}__save_note`, arguments: input };
    return (await sendToGateway({ url: user.url, endpoint: "/mcp/held" }, bearer, "tools/call", params)).message.result;
  }
  return { mcp, slug, token, save };
}
