// The web app imports this file at run time, so it must not load zod.
import type { Auth, KeyField } from "./auth.ts";

/** Secret values for a request to a server, by the name of the header or query parameter that carries each. */
export interface Key {
  headers?: Record<string, string>;
  parameters?: Record<string, string>;
}

/** The headers and the query parameters that each user of a server gives values for. */
export function keyFieldsOf(auth: Auth | undefined): { headers: KeyField[]; parameters: KeyField[] } {
  return {
    headers: auth?.type === "header" ? auth.headers : [],
    parameters: (auth?.type !== "none" && auth?.parameters) || [],
  };
}

/** Whether a server knows its users by a key alone, and not by a sign-in. */
export function takesKey({ type }: Pick<Auth, "type">): boolean {
  return type === "header" || type === "query";
}

/** Whether each holder gives a server an OAuth client, in place of signing in. */
export function takesClient(auth: Auth | undefined): boolean {
  return auth?.type === "oauth" && auth.grantType === "client_credentials";
}

/** Whether users give a server a key, alone or beside a sign-in. */
export function hasKeyFields(auth: Auth): boolean {
  return takesKey(auth) || keyFieldsOf(auth).parameters.length > 0;
}

/** Whether a user must connect before they can use a server. */
export function needsCredential(auth: Auth): boolean {
  return !isComplete(auth, []);
}

/** The names that a key has values for, in lower case. */
export function namesIn({ headers, parameters }: Key): string[] {
  return Object.keys({ ...headers, ...parameters }).map((name) => name.toLowerCase());
}

/** The required headers and parameters of a server that are not among the lower-case `names`. */
export function missingFields(auth: Auth, names: string[]): string[] {
  const { headers, parameters } = keyFieldsOf(auth);
  return [...headers, ...parameters].flatMap(({ name, optional }) =>
    optional || names.includes(name.toLowerCase()) ? [] : name,
  );
}

/** Whether a credential that sends these lower-case `names` has all that a server requires. */
export function isComplete(auth: Auth, names: string[]): boolean {
  return missingFields(auth, names).length === 0 && (auth.type !== "oauth" || names.includes("authorization"));
}

/** Adds query parameters to a server's auth settings, in place of any that they have. */
export function withParameters(auth: Auth, parameters: KeyField[]): Auth {
  if (auth.type === "none" || auth.type === "query") {
    return parameters.length > 0 ? { type: "query", parameters } : { type: "none" };
  }
  const { parameters: _replaced, ...rest } = auth;
  return parameters.length > 0 ? { ...rest, parameters } : rest;
}
