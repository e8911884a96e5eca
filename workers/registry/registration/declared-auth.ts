import {
  type Auth,
  type AuthInput,
  type Credentials,
  HeaderName,
  isHeaderValue,
  type KeyField,
} from "../../contract/credentials/auth.ts";
import {
  type Key,
  keyFieldsOf,
  missingFields,
  namesIn,
  takesClient,
  withParameters,
} from "../../contract/credentials/keys.ts";
import {
  isKeyParameter,
  movableKeys,
  parametersOf,
  removeParameters,
  type UrlPart,
} from "../../contract/credentials/url-keys.ts";
import { MAX_KEY_FIELDS } from "../../contract/limits.ts";
import type { NewServer, Snapshot } from "../../contract/market/servers.ts";
import { type Explanation, explain } from "../../contract/reasons/explain.ts";
import { ApiError, apiError, invalidField, invalidFields, MAX_FIELD_ERRORS } from "../../platform/errors.ts";
import { type AddressRules, checkAddress } from "../../platform/outbound/address.ts";
import { addressRulesOf } from "../../platform/settings.ts";

/** Headers that HTTP or MCP itself sets. A user's value in their place would break every request. */
const PROTOCOL_HEADER =
  /^(host|accept|connection|upgrade|te|expect|keep-alive|transfer-encoding|last-event-id|content-(type|length|encoding)|mcp-(session-id|protocol-version|method|name|param-.*))$/i;

/** The parameters that OAuth or PKCE itself sets, and those that would override them or send the response elsewhere. */
const OAUTH_PARAMETER =
  /^(response_(type|mode)|client_(id|secret)|redirect_uri|state|scope|resource|code|code_(challenge(_method)?|verifier)|grant_type|request(_uri)?)$/i;
const MAX_AUTHORIZATION_PARAMS = 20;

export function isProtocolHeader(name: string): boolean {
  return PROTOCOL_HEADER.test(name);
}

/** Where a server is and how it knows its users, as an owner's request says, with the secrets set apart. */
export interface DeclaredAuth {
  /** The URL to store. */
  url: string;
  auth: Auth;
  /** Whether the request left the type of `auth` for an inspection to detect. */
  isOpen: boolean;
  clientSecret?: string;
  credentials?: Credentials;
  /** The values that were lifted out of the URL's query. */
  lifted: Record<string, string>;
}

/**
 * Validates the auth settings in an owner's request, and separates the secrets from them and from the URL, which is in
 * its stored form. `current` is the revision that the server has now.
 */
export function parseDeclaredAuth(
  env: Env,
  input: Pick<NewServer, "url" | "auth" | "credentials">,
  current?: Pick<Snapshot, "url" | "auth">,
): DeclaredAuth {
  const credentials = Object.keys(input.credentials ?? {}).length > 0 ? input.credentials : undefined;
  const rules = addressRulesOf(env);
  const { auth, clientSecret }: Partial<Pick<DeclaredAuth, "auth" | "clientSecret">> = input.auth
    ? splitAuth(input.auth, rules)
    : { auth: inferAuth(credentials, current?.auth) };

  const named = input.auth?.type === "none" ? undefined : input.auth?.parameters;
  // A request that names no parameters keeps the server's, unless it changes the type of auth.
  const inherited = !input.auth || input.auth.type === current?.auth.type ? keyFieldsOf(current?.auth).parameters : [];
  const isAmong = (fields: { name: string }[], { name }: { name: string }) =>
    fields.some((one) => one.name.toLowerCase() === name.toLowerCase());
  // A stored URL stays as it is until the owner asks, since other users may be relying on the key in it.
  const isKey = (parameter: UrlPart) =>
    isAmong(named ?? inherited, parameter) || (input.url !== current?.url && isKeyParameter(parameter));
  const found = movableKeys(input.url, isKey);

  const ambiguous = parametersOf(input.url).find((one) => isAmong(named ?? inherited, one) && !isAmong(found, one));
  if (ambiguous) throw invalidField("url", "url_key_ambiguous", { name: ambiguous.name });

  const kept = named ?? (found.every(({ name }) => inherited.some((one) => one.name === name)) ? inherited : []);
  const added = found.filter((parameter) => !isAmong(kept, parameter));
  const described = (name: string) => keyFieldsOf(current?.auth).parameters.find((field) => field.name === name);
  const parameters = [...kept, ...added.map(({ name }) => described(name) ?? { name, description: "" })];
  return {
    url: removeParameters(input.url, (parameter) => isAmong(found, parameter)),
    auth: withParameters(auth ?? { type: "none" }, validateFields(named ? "auth.parameters" : "url", parameters)),
    isOpen: !auth,
    clientSecret,
    credentials,
    lifted: Object.fromEntries(found.flatMap(({ name, value }) => (value ? [[name, value]] : []))),
  };
}

/**
 * Builds a holder's key from what they gave and what they have stored. Headers are given all at once, and each parameter
 * by itself. Given `credentials` must complete the key, or an error names each value that is missing, unknown or
 * repeated.
 */
export function assembleKey(
  { auth, credentials, lifted }: Pick<DeclaredAuth, "auth" | "credentials"> & Partial<DeclaredAuth>,
  stored: Key = {},
): Key {
  const fields = keyFieldsOf(auth);
  const given = pickValues(fields.headers, credentials);
  const key = {
    headers: Object.keys(given).length > 0 ? given : pickValues(fields.headers, stored.headers),
    parameters: pickValues(fields.parameters, stored.parameters, lifted, credentials),
  };
  if (!credentials) return key;

  const declared = [...fields.headers, ...fields.parameters];
  if (declared.length === 0) {
    throw invalidField("credentials", auth.type === "oauth" ? "takes_sign_in_not_headers" : "takes_no_headers");
  }
  // The schema lets this one name have line breaks, for an OAuth client.
  if (!isHeaderValue(credentials.privateKey ?? "")) throw invalidField("credentials.privateKey", "bad_header_value");
  const faults: Explanation[] = [];
  for (const [lower, [name = "", repeat]] of Map.groupBy(Object.keys(credentials), (name) => name.toLowerCase())) {
    const known = declared.find((field) => field.name.toLowerCase() === lower);
    if (!known) faults.push(explain(fields.parameters.length > 0 ? "key_unknown" : "header_unknown", { name }));
    else if (repeat) faults.push(explain("key_repeated", { name: known.name }));
  }
  faults.push(...missingFields(auth, namesIn(key)).map((name) => explain("key_missing", { name })));
  if (faults.length === 0) return key;
  const all = faults.slice(0, MAX_FIELD_ERRORS).reduce((first, second) => explain("several_faults", { first, second }));
  throw invalidFields([{ field: "credentials", ...all }]);
}

/** Picks the values of `fields`, whose names match in any letter case. A later source wins. */
function pickValues(fields: KeyField[], ...sources: (Record<string, string> | undefined)[]): Record<string, string> {
  const entries = sources.flatMap((source) => Object.entries(source ?? {}));
  const values = new Map(entries.map(([name, value]) => [name.toLowerCase(), value]));
  return Object.fromEntries(
    fields.flatMap(({ name }) => {
      const value = values.get(name.toLowerCase());
      return value === undefined ? [] : [[name, value]];
    }),
  );
}

function splitAuth(input: AuthInput, rules: AddressRules): Pick<DeclaredAuth, "auth" | "clientSecret"> {
  if (input.type === "none" || input.type === "query") return { auth: input };
  if (input.type === "header") return { auth: validateHeaders("auth.headers", input.headers) };
  const { clientSecret, ...auth } = input;
  if (takesClient(auth) && (auth.clientId || clientSecret))
    throw invalidField("auth.clientId", "client_goes_in_credentials");
  if (clientSecret && !auth.clientId) throw invalidField("auth.clientId", "client_id_required");
  for (const field of ["authorizationEndpoint", "tokenEndpoint"] as const) {
    const address = auth[field]?.trim();
    // A form sends an empty string for a field that was left blank, which means that the endpoint is to be discovered.
    auth[field] = address ? validateEndpoint(`auth.${field}`, address, rules) : undefined;
  }
  return {
    auth: { ...auth, authorizationParams: validateAuthorizationParams(auth.authorizationParams) },
    clientSecret,
  };
}

/** Gives undefined for an empty set, so that spelling out the default does not change a revision's hash. */
function validateAuthorizationParams(params: Record<string, string> = {}): Record<string, string> | undefined {
  const field = "auth.authorizationParams";
  const names = Object.keys(params);
  if (names.length > MAX_AUTHORIZATION_PARAMS) {
    throw invalidField(field, "too_many_items", { maximum: MAX_AUTHORIZATION_PARAMS });
  }
  for (const name of names) {
    if (!/^[\w.-]{1,100}$/.test(name)) throw invalidField(field, "bad_authorization_param");
    if (OAUTH_PARAMETER.test(name)) throw invalidField(field, "authorization_param_reserved", { name });
  }
  return names.length > 0 ? params : undefined;
}

/** The auth settings of a request that gives none. A credential under a name that the server lacks is a header. */
function inferAuth(credentials: Credentials = {}, current: Auth | undefined): Auth | undefined {
  const parameters = keyFieldsOf(current).parameters.map(({ name }) => name.toLowerCase());
  const names = Object.keys(credentials).filter((name) => !parameters.includes(name.toLowerCase()));
  if (names.length === 0 || current?.type === "header" || takesClient(current))
    return current?.type === "none" ? undefined : current;
  return validateHeaders(
    "credentials",
    names.map((name) => ({ name, description: "" })),
  );
}

function validateHeaders(field: string, headers: KeyField[]): Auth {
  for (const { name } of headers) {
    if (!HeaderName.safeParse(name).success) throw invalidField(field, "bad_header_name");
    if (isProtocolHeader(name)) throw invalidField(field, "header_reserved", { name });
  }
  return { type: "header", headers: validateFields(field, headers) };
}

/** Leaves out `optional: false`, so that spelling out the default does not change a revision's hash. */
function validateFields(field: string, fields: KeyField[]): KeyField[] {
  if (fields.length > MAX_KEY_FIELDS) {
    throw invalidField(field, "too_many_keys", { limit: MAX_KEY_FIELDS });
  }
  const seen = new Set<string>();
  for (const { name } of fields) {
    if (seen.has(name.toLowerCase())) throw invalidField(field, "key_repeated", { name });
    seen.add(name.toLowerCase());
  }
  return fields.map(({ optional, ...rest }) => (optional ? { ...rest, optional } : rest));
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
