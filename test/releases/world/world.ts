import { once } from "node:events";
import { connect, createServer, type Socket } from "node:net";
import { dirname, join } from "node:path";
import { type ModelScript, startModel } from "../../fixtures/model.ts";
import { type Command, type EnvVars, startCommand } from "../../support/command.ts";
import { listen } from "../../support/loopback.ts";
import { READY_LINE } from "../../support/product.ts";
import { MADANG_URL, SERVERS_URL, whenPortIsFree } from "./addresses.ts";
import { openProvider, type ProviderState } from "./provider.ts";
import { openServers, urlOf } from "./servers.ts";

export const MODEL_URL = `${SERVERS_URL}/v1`;

const SETTINGS = {
  PUBLIC_URL: MADANG_URL,
  SIGNUP: "invite",
  MODELS: "compatible:scripted",
  COMPATIBLE_BASE_URL: MODEL_URL,
};

/** The model calls each `<server>__<tool>` that the message names, and then repeats the start of their results. */
const script: ModelScript = ({ text, results }) => {
  if (results.length > 0) return `Results: ${results.map((result) => result.slice(0, 100)).join(" | ")}`;
  const calls = text.match(/\w+__\w+/g)?.map((name) => ({ name, arguments: { text: "마당" } }));
  return calls ? { reasoning: "A tool can do that.", calls } : "No tool is needed.";
};

export type World = Awaited<ReturnType<typeof startWorld>>;

/**
 * Starts the Madang in `checkout` on `dataDir`, with all that its data refers to: MCP servers, an OAuth provider and a
 * model. A release is recorded in this world, and today's code is tested in it.
 */
export async function startWorld(checkout: string, dataDir: string, providerState?: ProviderState) {
  const provider = openProvider(providerState);
  const servers = openServers(provider);
  const model = await startModel(script);

  async function handle(request: Request) {
    if (!request.url.startsWith(`${MODEL_URL}/`)) return (await provider.handle(request)) ?? servers.handle(request);
    const headers = { authorization: request.headers.get("authorization") ?? "" };
    return fetch(request.url.replace(MODEL_URL, model.url), { method: "POST", headers, body: await request.text() });
  }

  // This process holds both fixed ports, and Madang has a free one behind a relay. So a Madang that outlives a killed
  // test run cannot keep the next run from starting.
  const listener = await whenPortIsFree(SERVERS_URL, (port) => listen(handle, port));
  const relay = await whenPortIsFree(MADANG_URL, startRelay);

  const commands: Command[] = [];
  function madang(args: string[], env: EnvVars) {
    const command = startCommand([process.execPath, join(checkout, "cli/bin.js"), ...args], {
      cwd: dirname(dataDir),
      env,
    });
    commands.push(command);
    return command;
  }

  /** The ports are given up last, so that this Madang never meets the servers of another run. */
  async function stop() {
    for (const command of commands.toReversed()) await command.stop();
    await relay.close();
    await Promise.all([listener.close(), model.close()]);
  }

  const product = madang(["serve", "--port", "0", "--data", dataDir], SETTINGS);
  try {
    relay.forwardTo(Number(new URL((await product.waitFor(READY_LINE))[1]).port));
  } catch (error) {
    await stop();
    throw error;
  }

  return {
    url: MADANG_URL,
    provider,
    servers,
    model,
    stop,
    /** Starts another command of the same checkout. */
    madang,
    log: product.log,
    async runScheduled() {
      const done = product.waitFor(/Ran the scheduled jobs/, product.log().length);
      product.signal("SIGUSR2");
      await done;
    },
    /** Links the server `laptop` for the owner of `token`, until the command that this returns is stopped. */
    async link(token: string) {
      const command = madang(["link", "--name", "laptop", urlOf("laptop")], { MADANG_URL, MADANG_TOKEN: token });
      const [, slug] = await command.waitFor(/Linked with .*\/servers\/(\S+)\n/);
      return { slug, stop: command.stop };
    },
  };
}

/** Passes each connection on to another loopback port, byte for byte. */
async function startRelay(port: number) {
  const sockets = new Set<Socket>();
  let target: number | undefined;
  const server = createServer({ noDelay: true }, (incoming) => {
    if (!target) return incoming.destroy();
    const outgoing = connect({ host: "127.0.0.1", port: target, noDelay: true });
    sockets.add(incoming.on("close", () => outgoing.destroy()).on("error", () => outgoing.destroy()));
    incoming.pipe(outgoing.on("error", () => incoming.destroy())).pipe(incoming);
  });
  await once(server.listen(port, "127.0.0.1"), "listening");
  return {
    forwardTo(port: number) {
      target = port;
    },
    async close() {
      for (const socket of sockets) socket.destroy();
      await new Promise((resolve) => server.close(resolve));
    },
  };
}
