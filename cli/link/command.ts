import { createHash } from "node:crypto";
import { basename } from "node:path";
import { LinkName } from "../../workers/contract/link.ts";
import { callMadang, MADANG_OPTIONS, type MadangEndpoint, resolveEndpoint } from "../api.ts";
import { parseArguments, parseHeaders } from "../arguments.ts";
import { CliError } from "../errors.ts";
import { waitForInterrupt } from "../signals.ts";
import { toPrintable } from "../terminal.ts";
import { openBridge } from "./bridge.ts";
import { readClientConfig } from "./config.ts";
import { openHttpServer } from "./http.ts";
import type { LinkLogger, LinkTarget, LocalServer } from "./local-server.ts";
import { keepLinked } from "./socket.ts";
import { sseChannel } from "./sse.ts";
import { stdioChannel } from "./stdio.ts";
import { parseUrlTarget } from "./targets.ts";

/** A server that the user asked to link. If `name` is absent, the link takes the name that the server reports. */
interface ServerToLink {
  name?: string;
  target: LinkTarget;
}

const printLine: LinkLogger = (line) => console.error(toPrintable(line));

export async function linkCommand(args: string[]): Promise<number> {
  const split = args.includes("--") ? args.indexOf("--") : args.length;
  const { values, positionals } = parseArguments({
    args: args.slice(0, split),
    allowPositionals: true,
    options: {
      ...MADANG_OPTIONS,
      name: { type: "string" },
      config: { type: "string" },
      header: { type: "string", multiple: true },
    },
  });
  const servers = selectServers(values, positionals, args.slice(split + 1));
  const madang = resolveEndpoint(values);
  // This request reports a wrong address or token before any server is started.
  await callMadang(madang, "GET /me");

  const stopping = new AbortController();
  void waitForInterrupt().then(() => stopping.abort());
  const succeeded = await Promise.all(servers.map((entry) => linkServer(madang, entry, stopping.signal)));
  return succeeded.every(Boolean) ? 0 : 1;
}

function selectServers(
  { name, config, header }: { name?: string; config?: string; header?: string[] },
  urls: string[],
  [command, ...args]: string[],
): ServerToLink[] {
  const [url] = urls;
  if ([...urls, command, config].filter(Boolean).length > 1 || (header && !url)) {
    throw new CliError("Give one of: a command after --, a URL with its headers, or --config.");
  }
  if (url) return [{ name, target: parseUrlTarget(url, parseHeaders(header)) }];
  if (command) return [{ name, target: { kind: "stdio", command, args } }];
  if (!config) throw new CliError("Say what to link: a command after --, a URL, or --config. See madang --help.");

  const servers = [...readClientConfig(config, printLine)].map(([key, target]) => ({ name: key, target }));
  const chosen = servers.filter((entry) => name === undefined || entry.name === name);
  if (chosen.length === 0) throw new CliError(`${config} has no server named ${name}.`);
  return chosen;
}

/** Links one server until `stopping` aborts. Returns false if the link ended sooner, after logging the reason. */
async function linkServer(
  madang: MadangEndpoint,
  { name, target }: ServerToLink,
  stopping: AbortSignal,
): Promise<boolean> {
  const fallback = target.kind === "stdio" ? basename(target.command) : new URL(target.url).host;
  const log: LinkLogger = (line) => printLine(`[${name ?? fallback}] ${line}`);
  const done = new AbortController();
  const signal = AbortSignal.any([stopping, done.signal]);
  let server: LocalServer | undefined;
  try {
    server = await Promise.race([openLocalServer(target, log), whenAborted(stopping)]);
    if (!server) return true;
    const linked = keepLinked({
      madang,
      name: toLinkName(name ?? server.name ?? fallback),
      title: name,
      server,
      log,
      signal,
    });
    const reason = await Promise.race([linked, server.ended]);
    if (reason) throw new CliError(reason);
    return true;
  } catch (error) {
    if (!(error instanceof CliError)) throw error;
    log(error.message);
    return false;
  } finally {
    done.abort();
    await server?.close();
  }
}

async function openLocalServer(target: LinkTarget, log: LinkLogger): Promise<LocalServer> {
  if (target.kind === "http") return openHttpServer(target, log);
  return openBridge(target.kind === "stdio" ? stdioChannel(target, log) : sseChannel(target), log);
}

function whenAborted(signal: AbortSignal): Promise<undefined> {
  return new Promise((resolve) => signal.addEventListener("abort", () => resolve(undefined)));
}

/**
 * Derives a link's name from `title`. The same title always gives the same name, so that linking again finds the same
 * draft. If the title cannot be spelled as a valid name, a hash of it is appended.
 */
function toLinkName(title: string): string {
  const spelled = title
    .toLowerCase()
    .replace(/[^a-z0-9]+/g, "-")
    .replace(/^-|-$/g, "");
  if (LinkName.safeParse(spelled).success && /^[\x20-\x7e]+$/.test(title)) return spelled;
  const hash = createHash("sha256").update(title).digest("hex").slice(0, 4);
  return `${spelled.slice(0, 19).replace(/-$/, "") || "local"}-${hash}`;
}
