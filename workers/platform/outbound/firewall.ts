/** The bodies of Cloudflare's refusals that are not web pages: an error code, its block of AI bots, and its JSON. */
const CLOUDFLARE_BLOCK = /^\s*error code: 1\d{3}\s*$|^\s*Your request was blocked\.\s*$|"cloudflare_error"\s*:\s*true/;

/** Whether a response is from a firewall in front of a site, and so says nothing about the request's credentials. */
export function isFirewallBlock({ status, headers }: Pick<Response, "status" | "headers">, body: string): boolean {
  return status === 403 && (headers.has("cf-mitigated") || CLOUDFLARE_BLOCK.test(body) || isWebPage(headers, body));
}

export function isWebPage(headers: Headers, body: string): boolean {
  const isLabelledHtml = /html/i.test(headers.get("content-type") ?? "");
  return /^\s*<(!doctype|html|head|body)/i.test(body) || (isLabelledHtml && /^\s*</.test(body));
}
