import type { Auth } from "../../contract/credentials/auth.ts";
import { withParameters } from "../../contract/credentials/keys.ts";
import { isJsonObject } from "../../contract/json.ts";
import type { Endpoint } from "../types.ts";
import { withDeadline } from "../wire/deadline.ts";
import { readText, runExchange } from "../wire/http.ts";
import type { ResponseError } from "../wire/response-error.ts";

/** Matches a refusal that says where in the query a key belongs: `?api_key=` or `the api_key query parameter`. */
const NAMED_PARAMETER = /[?&](\w{0,40}(?:key|token))=|\b(\w{0,40}(?:key|token))\W{1,3}query param/i;

/** Describes the endpoint's headers and parameters as auth settings, without their values. */
export function authInUse({ headers = {}, parameters = {} }: Endpoint): Auth {
  const fieldsOf = (values: object) => Object.keys(values).map((name) => ({ name, description: "" }));
  const auth: Auth = fieldsOf(headers).length ? { type: "header", headers: fieldsOf(headers) } : { type: "none" };
  return withParameters(auth, fieldsOf(parameters));
}

/** Works out which auth a server wants, from its response to a request without credentials. */
export async function detectAuth(
  endpoint: Endpoint,
  { wwwAuthenticate, body }: Pick<ResponseError, "wwwAuthenticate" | "body">,
): Promise<Auth> {
  if (/\bresource_metadata\s*=/i.test(wwwAuthenticate ?? "") || (await publishesOAuth(endpoint))) {
    return { type: "oauth" };
  }
  const parameter = NAMED_PARAMETER.exec(body)?.slice(1).find(Boolean);
  if (parameter) return { type: "query", parameters: [{ name: parameter, description: "Your key" }] };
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
  // The paths are tried in turn, because `mapOutbound` allows each server one connection.
  for (const path of paths) if (await isMetadata(endpoint, `${origin}/.well-known/${path}`)) return true;
  return false;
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
