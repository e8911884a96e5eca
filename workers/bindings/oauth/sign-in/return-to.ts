import type { Explanation } from "../../../contract/reasons/explain.ts";
import type { SignInError } from "../../../contract/toolboxes/toolbox.ts";

const BASE = "https://madang.invalid";

/** Returns `returnTo` if a browser would read it as a path of this site, and otherwise `/`. */
export function sameOriginPath(returnTo: string | undefined): string {
  const url = returnTo?.startsWith("/") ? URL.parse(returnTo, BASE) : null;
  if (url?.origin !== BASE || url.pathname.startsWith("//")) return "/";
  return url.pathname + url.search + url.hash;
}

/** Puts this sign-in's error, if any, into the path's query, and removes that of an earlier one. */
export function withSignInError(
  path: string,
  { error, description, cause }: { error?: SignInError; description?: string; cause?: Explanation },
): string {
  const url = new URL(path, BASE);
  for (const [name, value] of [
    ["error", error],
    ["error_description", description],
    ["error_reason", cause?.reason],
    ["error_values", JSON.stringify(cause?.values)],
  ] as const) {
    if (value) url.searchParams.set(name, value);
    else if (url.searchParams.has(name)) url.searchParams.delete(name);
  }
  return url.pathname + url.search + url.hash;
}
