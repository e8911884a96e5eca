import { anonymousCaller, type Caller } from "../../support/caller.ts";
import { followRedirects } from "../../support/sign-in.ts";
import { MADANG_URL } from "../world/addresses.ts";

/** What a person keeps outside Madang, and comes back with after an upgrade. */
export interface Person {
  email: string;
  password: string;
  cookies: Record<string, string>;
  token: string;
}

const madang = { url: MADANG_URL };

export function byCookie({ cookies }: Person) {
  const browser = anonymousCaller(madang);
  for (const [name, value] of Object.entries(cookies)) browser.cookies.set(name, value);
  return browser;
}

export function byToken({ token }: Pick<Person, "token">) {
  return anonymousCaller(madang, { authorization: `Bearer ${token}` });
}

/** Agrees on the OAuth provider's page as `account`, and gives the page of Madang where the browser ends up. */
export function agreeAs(account: string, browser: Caller, providerPage: URL | string) {
  return followRedirects(browser, new URL(`${providerPage}&account=${account}`));
}

/** Posts JSON to a path outside `/api/v1`. */
export function postJson(caller: Caller, path: string, body: object) {
  const headers = { "content-type": "application/json" };
  return caller.fetch(path, { method: "POST", headers, body: JSON.stringify(body) });
}

/** Asks the gateway's token endpoint, as an MCP client does. */
export async function requestGatewayTokens(fields: Record<string, string>) {
  return (await fetch(`${MADANG_URL}/oauth/token`, { method: "POST", body: new URLSearchParams(fields) })).json();
}
