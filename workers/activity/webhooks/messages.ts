import { createHmac } from "node:crypto";
import type { AuditEntry } from "../../contract/activity/audit.ts";
import type { Webhook } from "../../contract/activity/webhooks.ts";
import { decodeBase64, encodeBase64 } from "../../platform/bytes.ts";

const SECRET_PREFIX = "whsec_";
const ZERO_WIDTH_SPACE = "\u200b";

export function generateSecret(): string {
  return SECRET_PREFIX + encodeBase64(crypto.getRandomValues(new Uint8Array(32)));
}

/** Makes the headers of one attempt, as Standard Webhooks defines them. */
export function signedHeaders(secret: string, id: string, body: string): Record<string, string> {
  const timestamp = String(Math.floor(Date.now() / 1000));
  const key = decodeBase64(secret.slice(SECRET_PREFIX.length));
  const signature = createHmac("sha256", key).update(`${id}.${timestamp}.${body}`).digest("base64");
  return { "webhook-id": id, "webhook-timestamp": timestamp, "webhook-signature": `v1,${signature}` };
}

export function messageOf(format: Webhook["format"], entry: AuditEntry): string {
  if (format === "standard") return JSON.stringify({ type: entry.action, timestamp: entry.at, data: entry });
  const plain = { mrkdwn: false, parse: "none", link_names: false, unfurl_links: false, unfurl_media: false };
  return JSON.stringify({ text: describe(entry), ...plain });
}

/** Words an entry as one line, such as `review.decided (approve) · server weather · by ann@example.com`. */
function describe({ action, outcome, detail, actor, subject, tokenName, server, tool, team }: AuditEntry): string {
  const notes = [outcome !== "ok" && outcome, detail && defuse(detail)].filter(Boolean).join(": ");
  const names = Object.entries({ server, tool, team, token: tokenName });
  const people = Object.entries({ about: subject, by: actor });
  const parts = [
    notes ? `${action} (${notes})` : action,
    ...names.flatMap(([label, name]) => (name ? `${label} ${defuse(name)}` : [])),
    ...people.flatMap(([label, person]) => (person ? `${label} ${defuseEmail(person.email ?? person.id)}` : [])),
  ];
  return parts.join(" · ").replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
}

/**
 * Breaks up whatever could become a mention or a link. Slack is also told not to look for those, but other programs that
 * take its format ignore that.
 */
function defuse(text: string): string {
  return text.replace(/\s+/g, " ").replace(/[@#!.:\]]/g, `$&${ZERO_WIDTH_SPACE}`);
}

/** An identity provider may give any text as an address. Only a plain one stays as it is. */
function defuseEmail(email: string): string {
  return /^[\w.+-]*[a-z\d]@[a-z\d.-]+$/i.test(email) ? email : defuse(email);
}
