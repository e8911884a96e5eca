import { resolve } from "node:path";
import { signUp } from "../../support/caller.ts";
import type { EnvVars } from "../../support/command.ts";
import { type Product, startProduct } from "../../support/product.ts";
import type { Era, Upstreams } from "../upstreams.ts";
import { withWorkerd } from "../workerd.ts";
import type { Conversation, HostedContender } from "./contender.ts";
import { forEachEvent } from "./events.ts";

export type Madang = HostedContender & { product: Product };

interface MadangOptions {
  name?: string;
  settings?: EnvVars;
  /** The folder of another build of Madang, with its packages installed. */
  checkout?: string;
  /** Works on the data folder while the product is stopped. */
  prepare?: (product: Product) => Promise<void>;
}

/** Starts Madang as `npm start` does, and uses it through its API as a user who is signed in by cookie. */
export async function startMadang({ model, servers }: Upstreams, options: MadangOptions = {}): Promise<Madang> {
  const settings = { MODELS: "compatible:scripted", COMPATIBLE_BASE_URL: model.url, ...options.settings };
  const product = await startProduct(settings, options.checkout);
  const user = await signUp(product);
  const call = async (method: "get" | "post", path: string, fields?: object) => {
    const { status, body } = await user[method](path, fields);
    if (status >= 300) throw new Error(`${path} answered ${status}: ${JSON.stringify(body)}`);
    return body;
  };
  await Promise.all(
    Object.values(servers).flatMap((era) => era.map(({ slug, url }) => call("post", "/servers", { slug, url }))),
  );
  const serves = await listRoutes(product);
  // Sign-up and registration are not measured, so a restart discards the memory that they used.
  await product.kill();
  await options.prepare?.(product);
  const [, workerd] = await withWorkerd(() => product.restart());

  const headers = { origin: product.url, cookie: [...user.cookies].map((pair) => pair.join("=")).join("; ") };
  const post = (path: string, body: object) =>
    fetch(`${product.url}/api/v1${path}`, { method: "POST", headers, body: JSON.stringify(body) });
  const slugsOf = (era: Era) => servers[era].map(({ slug }) => slug);

  /** Without `id`, the first turn makes the dialogue. */
  function converse(era: Era, id?: string): Conversation {
    async function stored(cursor = "") {
      const { items, nextCursor } = await call("get", `/dialogues/${id}/records?limit=100&cursor=${cursor}`);
      return nextCursor ? stored(nextCursor) : items.at(-1).content[0].text;
    }
    return {
      async send(text, onDelta) {
        const response = id
          ? post(`/dialogues/${id}/turns`, { text })
          : post("/turns", { text, servers: slugsOf(era) });
        await forEachEvent(await response, (event) => {
          id ??= event.dialogueId;
          if (event.type === "error") throw new Error(event.message);
          if (event.type === "delta") onDelta(event.text);
        });
      },
      stored,
      prepare: serves("/dialogues/{id}/prepare") ? () => call("post", `/dialogues/${id}/prepare`) : undefined,
    };
  }
  return {
    name: options.name ?? "Madang",
    product,
    workerd,
    open: async (era) => converse(era, (await call("post", "/dialogues", { servers: slugsOf(era) })).id),
    openWithFirstTurn: serves("/turns") ? async (era) => converse(era) : undefined,
    stop: product.stop,
  };
}

/** How to start this build, and beside it the one in the folder that `BENCH_BASELINE` names, if any. */
export function buildsToMeasure(): (MadangOptions & { name: string })[] {
  const checkout = process.env.BENCH_BASELINE;
  return [{ name: "Madang" }, ...(checkout ? [{ name: "baseline", checkout: resolve(checkout) }] : [])];
}

/** Returns the function that says whether a build has a route. An earlier one may not. */
async function listRoutes({ url }: Product): Promise<(path: string) => boolean> {
  const { paths } = await (await fetch(`${url}/api/v1/openapi.json`)).json();
  return (path) => path in paths;
}
