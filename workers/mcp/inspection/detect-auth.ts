import type { Auth } from "../../contract/auth.ts";
import { isJsonObject } from "../../contract/json.ts";
import type { Endpoint } from "../types.ts";
import { withDeadline } from "../wire/deadline.ts";
import { readText, runExchange } from "../wire/http.ts";
import type { ResponseError } from "../wire/response-error.ts";

/** Describes the endpoint's headers as auth settings, without their values. */
export function authInUse({ headers = {} }: Endpoint): Auth {
  const names = Object.keys(headers);
  return names.length
    ? { type: "header", headers: names.map((name) => ({ name, description: "" })) }
    : { type: "none" };
}

/** Works out which auth a server wants, from its response to a request without credentials. */
export async function detectAuth(
  endpoint: Endpoint,
  { wwwAuthenticate, body }: Pick<ResponseError, "wwwAuthenticate" | "body">,
): Promise<Auth> {
  if (/\bresource_metadata\s*=/i.test(wwwAuthenticate ?? "") || (await publishesOAuth(endpoint))) {
    return { type: "oauth" };
  }
  const [named] = `${wwwAuthenticate} ${body}`.match(/\b(x-[a-z\d-]{0,60}(key|token)|api-key)\b/i) ?? [];
  const scheme = /^basic\b/i.test(wwwAuthenticate ?? "") ? "Basic <base64 of user:password>" : "Bearer <your key>";
  const header = named ? { name: named, description: "Your key" } : { name: "Authorization", description: scheme };
  return { type: "header", headers: [header] };
}

async function publishesOAuth(endpoint: Endpoint): Promise<boolean> {
  const { origin, pathname } = new URL(endpoint.url);
  const paths = new Set([
    `oauth-protected-resource${pathname.replace(/\/$/, "")}`,
    "oauth-protected-resource",
    "oauth-authorization-server",
  ]);
  const found = await Promise.all([...paths].map((path) => isMetadata(endpoint, `${origin}/.well-known/${path}`)));
  return found.includes(true);
}

function isMetadata(endpoint: Endpoint, url: string): Promise<boolean> {
  const request = { label: "OAuth metadata", method: "GET" as const, url, headers: { accept: "application/json" } };
  return withDeadline(url, { timeoutMs: 3000 }, ({ signal }) =>
    runExchange(endpoint, { ...request, signal, maxBytes: 256 * 1024 }, async (response) => {
      const document: unknown = response.ok ? JSON.parse(await readText(response)) : null;
      return isJsonObject(document) && Boolean(document.authorization_servers ?? document.authorization_endpoint);
    }),
  ).catch(() => false);
}
