import type { Auth, AuthInput, Credentials } from "../../contract/auth.ts";
import type { NewServer } from "../../contract/servers.ts";
import { ApiError, apiError, invalidField, invalidFields } from "../../platform/errors.ts";
import { type AddressRules, checkAddress } from "../../platform/outbound/address.ts";
import { settingsOf } from "../../platform/settings.ts";

export const MAX_AUTH_HEADERS = 10;

/** Headers that HTTP or MCP itself sets. A user's value in their place would break every request. */
const PROTOCOL_HEADER =
  /^(host|accept|connection|upgrade|te|expect|keep-alive|transfer-encoding|last-event-id|content-(type|length|encoding)|mcp-(session-id|protocol-version|method|name|param-.*))$/i;

export function isProtocolHeader(name: string): boolean {
  return PROTOCOL_HEADER.test(name);
}

interface DeclaredAuth {
  /** This is undefined when the auth type is left for an inspection to detect. */
  auth?: Auth;
  clientSecret?: string;
  credentials?: Credentials;
}

/**
 * Validates the auth settings in an owner's request, and separates the secrets from them. `current` holds the settings
 * that the server has now.
 */
export function parseDeclaredAuth(
  env: Env,
  input: Pick<NewServer, "auth" | "credentials">,
  current?: Auth,
): DeclaredAuth {
  const credentials = Object.keys(input.credentials ?? {}).length > 0 ? input.credentials : undefined;
  if (input.auth) return { ...splitAuth(input.auth, { allowLocal: settingsOf(env).ALLOW_LOCAL_SERVERS }), credentials };
  if (credentials && current?.type !== "header") return { auth: inferHeaderAuth(credentials), credentials };
  return { auth: current?.type === "none" ? undefined : current, credentials };
}

function splitAuth(input: AuthInput, rules: AddressRules): DeclaredAuth {
  if (input.type === "none") return { auth: input };
  if (input.type === "header") return { auth: validateHeaders("auth.headers", input.headers) };
  const { clientSecret, ...auth } = input;
  if (clientSecret && !auth.clientId) throw invalidField("auth.clientId", "client_id_required");
  for (const field of ["authorizationEndpoint", "tokenEndpoint"] as const) {
    const address = auth[field]?.trim();
    // A form sends an empty string for a field that was left blank, which means that the endpoint is to be discovered.
    auth[field] = address ? validateEndpoint(`auth.${field}`, address, rules) : undefined;
  }
  return { auth, clientSecret };
}

function inferHeaderAuth(credentials: Credentials): Auth {
  const headers = Object.keys(credentials).map((name) => ({ name, description: "" }));
  if (headers.length > MAX_AUTH_HEADERS) {
    throw invalidField("credentials", "too_many_headers", { limit: MAX_AUTH_HEADERS });
  }
  return validateHeaders("credentials", headers);
}

function validateHeaders(field: string, headers: { name: string; description: string }[]): Auth {
  const seen = new Set<string>();
  for (const { name } of headers) {
    if (isProtocolHeader(name)) throw invalidField(field, "header_reserved", { name });
    if (seen.has(name.toLowerCase())) throw invalidField(field, "header_repeated", { name });
    seen.add(name.toLowerCase());
  }
  return { type: "header", headers };
}

function validateEndpoint(field: string, address: string, rules: AddressRules): string {
  try {
    checkAddress(address, rules);
    return address;
  } catch (error) {
    if (!(error instanceof ApiError)) throw error;
    if (error.code === "invalid_url") throw invalidFields([{ field, ...error.explanation }]);
    throw apiError("address_not_allowed", { field, cause: error.explanation });
  }
}
