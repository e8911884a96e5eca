import { createHash } from "node:crypto";
import { scenarioScript } from "../faults/scenario.ts";
import { STANDARD_TOOLS, startMcpServer } from "../fixtures/mcp-server.ts";
import { startModel } from "../fixtures/model.ts";
import { forever } from "../support/testbed.ts";

export type SeededRandom = ReturnType<typeof seededRandom>;

export function seededRandom(seed: string) {
  let draws = 0;
  const next = () => createHash("sha256").update(`${seed} ${draws++}`).digest().readUInt32BE() / 2 ** 32;
  return {
    chance: (share: number) => next() < share,
    pick: <Item>(items: Item[]) => items[Math.floor(next() * items.length)],
  };
}

/**
 * Starts a server that fails one request in eight. Its `calls` lists only the calls whose tool ran, since a call that
 * was refused before it ran may rightly be sent again.
 */
export async function startFlakyServer(kind, random: SeededRandom, count: (what: string) => void) {
  const ran = [];
  const tools = STANDARD_TOOLS.filter(({ name }) => name === "echo" || name === "save_note").map((tool) => ({
    ...tool,
    run(input, context) {
      ran.push({ arguments: input });
      return tool.run(input, context);
    },
  }));
  const faults = {
    "HTTP 500": () => new Response("Broken", { status: 500 }),
    "a web page": () => new Response("<html>Maintenance</html>", { headers: { "content-type": "text/html" } }),
    "half an answer": () => new Response('data: {"jsonrpc":', { headers: { "content-type": "text/event-stream" } }),
    "lost sessions": () => server.restart(),
    stall: (rpc) => (rpc.method === "tools/call" ? forever : undefined),
  };
  const server = await startMcpServer({
    kind,
    tools,
    key: { "x-key": "a key for the soak" },
    intercept({ rpc }) {
      if (!rpc || !random.chance(1 / 8)) return;
      const [name, fault] = random.pick(Object.entries(faults));
      count(`server: ${name}`);
      return fault(rpc);
    },
  });
  return { ...server, calls: () => ran };
}

/** Starts a model that plays the fault scenario on whichever server it is offered, and fails one request in eight. */
export function startFlakyModel(random: SeededRandom, count: (what: string) => void) {
  const faults = {
    overloaded: { status: 503, headers: { "retry-after": "0" } },
    refusal: { status: 400 },
    "cut short": { text: "Half an ans", broken: true },
    reset: { text: "Half an ans", broken: "reset" },
  };
  return startModel((request) => {
    if (random.chance(1 / 8)) {
      const [name, fault] = random.pick(Object.entries(faults));
      count(`model: ${name}`);
      return fault;
    }
    const toolCall = (tool, input) => ({
      name: request.tools.find((name) => name.endsWith(`__${tool}`)),
      arguments: input,
    });
    return scenarioScript({ toolCall })(request);
  });
}
