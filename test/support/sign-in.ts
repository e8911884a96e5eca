import type { Caller } from "./caller.ts";

/** Returns the `Location` of a response, and throws if it has none. */
export async function redirectOf(response: Response) {
  const location = response.headers.get("location");
  if (!location) throw new Error(`${response.url} answered ${response.status}: ${await response.text()}`);
  return new URL(location, response.url);
}

/** Starts the OAuth sign-in to a server, and returns the URL of the provider's authorization page. */
export async function startSignIn(user: Caller, slug: string, returnTo = "/back") {
  return redirectOf(await user.fetch(`/api/v1/toolbox/${slug}/authorize?${new URLSearchParams({ returnTo })}`));
}

/** Follows redirects from `start` as a browser would, up to the page of the app where they end. */
export async function followRedirects(user: Caller, start: URL) {
  let at = start;
  for (let hops = 0; at.origin !== user.url || at.pathname.startsWith("/oauth/"); hops++) {
    if (hops === 10) throw new Error(`The redirects do not end: ${at}`);
    at = await redirectOf(await user.fetch(at.href));
  }
  return at;
}

/** Completes a sign-in at a provider that consents at once, and returns the URL of the page where it ends. */
export async function followSignIn(user: Caller, slug: string, returnTo?: string) {
  return followRedirects(user, await startSignIn(user, slug, returnTo));
}
