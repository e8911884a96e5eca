import { execFileSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { convertV4MiniflareOptions, Miniflare } from "miniflare";
import { tempFolder } from "../../support/command.ts";
import type { Era, Upstreams } from "../upstreams.ts";
import { withWorkerd } from "../workerd.ts";
import { wrangler } from "../wrangler.ts";
import type { Conversation, HostedContender } from "./contender.ts";

const FOLDER = join(import.meta.dirname, "../agents");
const CONFIG = join(FOLDER, "wrangler.toml");

export function buildAgents(): void {
  const flags = [
    "--ignore-scripts",
    "--omit-lockfile-registry-resolved",
    "--no-audit",
    "--no-fund",
    "--loglevel=error",
  ];
  execFileSync("npm", ["install", ...flags], { cwd: FOLDER, stdio: ["ignore", "ignore", "inherit"] });
  wrangler("deploy", "--dry-run", "--config", CONFIG, "--outdir", join(FOLDER, "dist"));
}

/** Starts ../agents/worker.js on the same build of workerd as Madang, with its storage on the same disk. */
export async function startAgents({ model, servers }: Upstreams): Promise<HostedContender> {
  const { workerOptions } = (await import("wrangler")).unstable_getMiniflareWorkerOptions(CONFIG);
  const listed = Object.entries(servers).map(([era, list]) => [era, list.map(({ slug, url }) => ({ slug, url }))]);
  const dataDir = tempFolder();
  const [{ miniflare, origin }, workerd] = await withWorkerd(async () => {
    const miniflare = new Miniflare(
      convertV4MiniflareOptions({
        ...workerOptions,
        rootPath: FOLDER,
        host: "127.0.0.1",
        cf: false,
        resourcePersistencePath: dataDir,
        modules: [{ type: "ESModule", path: join(FOLDER, "dist/worker.js") }],
        bindings: { MODEL_URL: model.url, SERVERS: Object.fromEntries(listed) },
      }),
    );
    return { miniflare, origin: (await miniflare.ready).origin };
  });
  return {
    name: "agents",
    workerd,
    open: (era: Era) => connect(`${origin}/agents/chat/${era}.${randomUUID()}`),
    async stop() {
      await miniflare.dispose();
      rmSync(dataDir, { recursive: true, force: true });
    },
  };
}

/** Connects as `useAgentChat` does: it keeps a WebSocket open, and sends the history with each message. */
async function connect(url: string): Promise<Conversation> {
  const socket = new WebSocket(url.replace("http", "ws"));
  const [opened] = await Promise.race([once(socket, "open"), once(socket, "error")]);
  if (opened.type !== "open") throw new Error(`${url} refused the WebSocket.`);
  let history = [];
  return {
    send: (text, onDelta) =>
      new Promise((resolve, reject) => {
        const id = randomUUID();
        socket.onclose = () => reject(new Error("The WebSocket closed during a turn."));
        socket.onmessage = ({ data }) => {
          const frame = JSON.parse(data);
          if (frame.type !== "cf_agent_use_chat_response" || frame.id !== id) return;
          if (frame.error) return reject(new Error(frame.body));
          const chunk = frame.body && JSON.parse(frame.body);
          if (chunk?.type === "text-delta") onDelta(chunk.delta);
          if (frame.done) resolve();
        };
        const messages = [...history, { id: randomUUID(), role: "user", parts: [{ type: "text", text }] }];
        const init = { method: "POST", body: JSON.stringify({ messages, trigger: "submit-message" }) };
        socket.send(JSON.stringify({ type: "cf_agent_use_chat_request", id, init }));
      }),
    async stored() {
      history = await (await fetch(`${url}/get-messages`)).json();
      return history.at(-1).parts.findLast(({ type }) => type === "text")?.text ?? "";
    },
    keepAwake: () => socket.send("{}"),
    close: () => socket.close(),
  };
}
