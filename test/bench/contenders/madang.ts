import { signUp } from "../../support/caller.ts";
import type { EnvVars } from "../../support/command.ts";
import { type Product, startProduct } from "../../support/product.ts";
import type { Era, Upstreams } from "../upstreams.ts";
import { withWorkerd } from "../workerd.ts";
import type { HostedContender } from "./contender.ts";
import { forEachEvent } from "./events.ts";

export type Madang = HostedContender & { product: Product };

interface MadangOptions {
  name?: string;
  settings?: EnvVars;
  /** Works on the data folder while the product is stopped. */
  prepare?: (product: Product) => Promise<void>;
}

/** Starts Madang as `npm start` does, and uses it through its API as a user who is signed in by cookie. */
export async function startMadang({ model, servers }: Upstreams, options: MadangOptions = {}): Promise<Madang> {
  const product = await startProduct({
    MODELS: "compatible:scripted",
    COMPATIBLE_BASE_URL: model.url,
    ...options.settings,
  });
  const user = await signUp(product);
  const call = async (method: "get" | "post", path: string, fields?: object) => {
    const { status, body } = await user[method](path, fields);
    if (status >= 300) throw new Error(`${path} answered ${status}: ${JSON.stringify(body)}`);
    return body;
  };
  await Promise.all(
    Object.values(servers).flatMap((era) => era.map(({ slug, url }) => call("post", "/servers", { slug, url }))),
  );
  // Sign-up and registration are not measured, so a restart discards the memory that they used.
  await product.kill();
  await options.prepare?.(product);
  const [, workerd] = await withWorkerd(() => product.restart());

  const headers = { origin: product.url, cookie: [...user.cookies].map((pair) => pair.join("=")).join("; ") };
  async function open(era: Era) {
    const path = `/dialogues/${(await call("post", "/dialogues", { servers: servers[era].map(({ slug }) => slug) })).id}`;
    return {
      async send(text: string, onDelta: (text: string) => void) {
        const init = { method: "POST", headers, body: JSON.stringify({ text }) };
        await forEachEvent(await fetch(`${product.url}/api/v1${path}/turns`, init), (event) => {
          if (event.type === "error") throw new Error(event.message);
          if (event.type === "delta") onDelta(event.text);
        });
      },
      async stored(cursor = "") {
        const { items, nextCursor } = await call("get", `${path}/records?limit=100&cursor=${cursor}`);
        return nextCursor ? this.stored(nextCursor) : items.at(-1).content[0].text;
      },
    };
  }
  return { name: options.name ?? "Madang", product, workerd, open, stop: product.stop };
}
