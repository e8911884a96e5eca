import { createMask, type Mask } from "../../platform/secrets/mask.ts";

const MAX_COOKIES = 20;
/** The most characters of all names and values together. Servers refuse a much longer header. */
const MAX_CHARACTERS = 8000;
/** A shorter value, such as `en-US` or `node-1`, is masked only after its name. Alone it would match ordinary text. */
const MIN_MASKED_VALUE = 8;
const COOKIE_PAIR = /^([\w!#$%&'*+.^`|~-]+) *= *([\x20-\x7e]*)$/;

export type Cookie = [name: string, value: string];

/**
 * The cookies of one session, by which a load balancer finds the machine that holds it. They are taken from the server's
 * own origin and sent only there, so `Domain` and `Path` play no part.
 */
export class CookieJar {
  readonly #cookies: Map<string, string>;
  /** The cookies to mask: the current ones, and the latest of those that they replaced. */
  #secrets: Cookie[];
  #mask?: Mask;

  constructor(saved: Cookie[] = []) {
    this.#cookies = new Map(saved);
    this.#secrets = saved;
  }

  list(): Cookie[] {
    return [...this.#cookies];
  }

  /** Takes the cookies that a response sets, and forgets those that it expires. */
  receive(headers: Headers): void {
    const before = this.list();
    for (const line of headers.getSetCookie()) {
      const [pair = "", ...attributes] = line.split(";");
      const [, name, value = ""] = COOKIE_PAIR.exec(pair.trim()) ?? [];
      if (!name) continue;
      this.#cookies.delete(name);
      const fits = this.#cookies.size < MAX_COOKIES && (this.list().join() + pair).length <= MAX_CHARACTERS;
      if (fits && !hasExpired(attributes)) this.#cookies.set(name, value);
    }
    const added = this.list().filter(([name, value]) => !before.some((old) => old[0] === name && old[1] === value));
    if (added.length === 0) return;
    this.#secrets = [...this.#secrets, ...added].slice(-MAX_COOKIES);
    this.#mask = undefined;
  }

  /** Adds the cookies to a request. A cookie that is already there is the user's key, and stays as it is. */
  addTo(headers: Headers): void {
    const own = headers.get("cookie")?.split(/; */) ?? [];
    const added = this.list().filter(([name]) => !own.some((pair) => pair.startsWith(`${name}=`)));
    if (added.length > 0) headers.set("cookie", [...own, ...added.map((cookie) => cookie.join("="))].join("; "));
  }

  mask(text: string): string {
    this.#mask ??= createMask(
      [...this.#secrets, ...this.#cookies].map(([name, value]) =>
        value.length >= MIN_MASKED_VALUE ? value : value && `${name}=${value}`,
      ),
    );
    return this.#mask(text);
  }
}

function hasExpired(attributes: string[]): boolean {
  const read = (pattern: RegExp): string | undefined =>
    attributes.map((text) => pattern.exec(text)?.[1]).findLast(Boolean);
  const maxAge = read(/^ *max-age=(-?\d+)/i);
  return maxAge ? Number(maxAge) <= 0 : Date.parse(read(/^ *expires=(.+)/i) ?? "") <= Date.now();
}
