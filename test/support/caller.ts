import { randomUUID } from "node:crypto";
import { setTimeout } from "node:timers/promises";

interface Target {
  url: string;
}

export type Caller = ReturnType<typeof anonymousCaller>;
export type SignedInUser = Awaited<ReturnType<typeof signUp>>;

/**
 * Makes an HTTP client of Madang that is not signed in, unless `defaultHeaders` carry a credential. Like a browser, it
 * keeps cookies and by default sends `Origin`. It follows no redirect.
 */
export function anonymousCaller({ url }: Target, defaultHeaders: Record<string, string> = { origin: url }) {
  const cookies = new Map<string, string>();

  async function send(path: string, init: RequestInit = {}) {
    const target = new URL(path, url);
    const isSameOrigin = target.origin === url;
    const cookie = [...cookies].map(([name, value]) => `${name}=${value}`).join("; ");
    const headers = new Headers(isSameOrigin ? { ...defaultHeaders, ...(cookie && { cookie }) } : {});
    for (const [name, value] of new Headers(init.headers)) headers.set(name, value);
    const response = await fetch(target, { redirect: "manual", ...init, headers });
    for (const line of isSameOrigin ? response.headers.getSetCookie() : []) {
      const [, name, value] = /^([^=]+)=([^;]*)/.exec(line) ?? [];
      if (value) cookies.set(name, value);
      else cookies.delete(name);
    }
    return response;
  }

  const api = (method: string) => async (path: string, body?: unknown, headers?: Record<string, string>) => {
    const response = await send(`/api/v1${path}`, {
      method,
      headers: {
        accept: "application/json",
        ...(body !== undefined && { "content-type": "application/json" }),
        ...headers,
      },
      body: JSON.stringify(body),
    });
    const text = await response.text();
    const isJson = response.headers.get("content-type")?.includes("/json");
    return { status: response.status, headers: response.headers, body: isJson ? JSON.parse(text) : text };
  };

  return {
    url,
    cookies,
    /** Takes a path from the root, or a whole URL. Cookies go to the product only. */
    fetch: send,
    get: api("GET"),
    post: api("POST"),
    put: api("PUT"),
    patch: api("PATCH"),
    delete: api("DELETE"),
  };
}

/** Creates a user, and returns a caller that is signed in as them by cookie. */
export async function signUp(product: Target, fields: Record<string, string> = {}) {
  const account = { name: "Tester", email: `${randomUUID()}@example.com`, password: randomUUID(), ...fields };
  const caller = anonymousCaller(product);
  const response = await caller.fetch("/api/auth/sign-up/email", {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify(account),
  });
  const text = await response.text();
  if (!response.ok) throw new Error(`Sign-up answered ${response.status}: ${text}`);
  return { ...caller, ...account, id: String(JSON.parse(text).user.id) };
}

/** Creates the first admin with the setup token. This works only once for each product. */
export async function signUpAdmin(product: Target & { setupToken: string }) {
  const admin = await signUp(product, { name: "Admin", invite: product.setupToken });
  const { status, body } = await admin.post("/setup", { token: product.setupToken });
  if (status >= 300) throw new Error(`Setup answered ${status}: ${JSON.stringify(body)}`);
  return admin;
}

/** Returns a caller that acts as the same user with a new API token, and sends no cookie or `Origin`. */
export async function withToken(user: Caller, limits = {}) {
  const { status, body } = await user.post("/tokens", { name: "test", ...limits });
  if (status !== 201) throw new Error(`Making a token answered ${status}: ${JSON.stringify(body)}`);
  return { ...anonymousCaller(user, { authorization: `Bearer ${body.token}` }), token: String(body.token) };
}

/** Returns a caller whose token has expired. A token cannot be made so, and this waits for it. */
export async function withExpiredToken(user: Caller) {
  const expiresAt = new Date(Date.now() + 1500);
  const caller = await withToken(user, { expiresAt });
  await setTimeout(expiresAt.getTime() - Date.now() + 1);
  return caller;
}
