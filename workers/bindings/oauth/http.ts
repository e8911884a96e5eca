import type { JsonObject } from "../../contract/common.ts";
import { isJsonObject } from "../../contract/json.ts";
import { withDoubles } from "../../contract/numbers.ts";
import { type ApiError, apiError } from "../../platform/errors.ts";
import { nestsTooDeep, parseWellFormedJson } from "../../platform/json.ts";
import { guardedFetch } from "../../platform/outbound/fetch.ts";
import { addressRulesOf } from "../../platform/settings.ts";

export interface OAuthResponse {
  status: number;
  ok: boolean;
  /**
   * The JSON or form fields of the body, without those that are null. It is null for any other body, such as a web
   * page.
   */
  fields: JsonObject | null;
}

/** Sends one request to an authorization server, or for metadata. Throws an `ApiError` when no response comes. */
export async function fetchOAuth(env: Env, url: string | URL, init: RequestInit = {}): Promise<OAuthResponse> {
  const fetch = guardedFetch({ ...addressRulesOf(env), timeoutMs: 15_000, maxBytes: 2 ** 18 });
  const headers = new Headers(init.headers);
  headers.set("accept", "application/json");
  const response = await fetch(url, { ...init, headers });
  return { status: response.status, ok: response.ok, fields: fieldsOf(await response.text()) };
}

export function providerBusyError(url: string, status: number): ApiError {
  return apiError("oauth_provider_busy", { host: new URL(url).host, status });
}

function fieldsOf(text: string): JsonObject | null {
  // Some providers answer a token request with a form, whatever was asked for.
  if (/^\w+=\S*\s*$/.test(text)) return Object.fromEntries(new URLSearchParams(text.trim()));
  try {
    const value = nestsTooDeep(text) ? null : withDoubles(parseWellFormedJson(text));
    return isJsonObject(value) ? Object.fromEntries(Object.entries(value).filter(([, field]) => field !== null)) : null;
  } catch {
    return null;
  }
}
