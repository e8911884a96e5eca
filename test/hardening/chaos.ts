import { visitScript } from "../faults/visits/turns.ts";
import { startWorkshop } from "../faults/visits/workshop.ts";
import { startModel } from "../fixtures/model.ts";
import type { SeededRandom } from "../support/random.ts";
import { forever } from "../support/testbed.ts";

const SERVER_FAULTS = {
  "HTTP 500": () => new Response("Broken", { status: 500 }),
  "a web page": () => new Response("<html>Maintenance</html>", { headers: { "content-type": "text/html" } }),
  "half an answer": () => new Response('data: {"jsonrpc":', { headers: { "content-type": "text/event-stream" } }),
  "lost sessions": (_rpc, restart) => restart(),
  stall: (rpc) => (rpc.method === "tools/call" ? forever : undefined),
};

const MODEL_FAULTS = {
  overloaded: { status: 503, headers: { "retry-after": "0" } },
  refusal: { status: 400 },
  "cut short": { text: "Half an ans", broken: true },
  reset: { text: "Half an ans", broken: "reset" },
};

/** Starts a workshop that fails one request in eight. */
export function startFlakyServer(kind: string, random: SeededRandom, count: (what: string) => void) {
  return startWorkshop(kind, ({ rpc }, restart) => {
    if (!rpc || !random.chance(1 / 8)) return;
    const [name, fault] = random.pick(Object.entries(SERVER_FAULTS));
    count(`server fault: ${name}`);
    return fault(rpc, restart);
  });
}

/** Starts the visits' model, which fails one request in eight. */
export function startFlakyModel(random: SeededRandom, count: (what: string) => void) {
  return startModel((request) => {
    if (!random.chance(1 / 8)) return visitScript(request);
    const [name, fault] = random.pick(Object.entries(MODEL_FAULTS));
    count(`model fault: ${name}`);
    return fault;
  });
}
