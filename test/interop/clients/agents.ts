// Starts Codex and opencode from the text of a config, as a user would have saved it. Their model is scripted, and all
// that the tests need besides is set outside that file.
import { onTestFinished } from "vitest";
import { type ReceivedModelRequest, startModel } from "../../fixtures/model.ts";
import type { WireFormat } from "../../fixtures/wires/wire-format.ts";
import type { Caller } from "../../support/caller.ts";
import type { EnvVars } from "../../support/command.ts";
import { installAgent } from "../install.ts";
import { codexResponses, opencodeChat } from "./agent-wires.ts";
import { createHome } from "./home.ts";

/** A call of a tool, by the name that its MCP server lists. */
export interface ToolCall {
  name: string;
  arguments: object;
}

export interface Agent {
  /** Runs the agent's own command to sign in to the config's server, and approves as `user`. */
  signIn(user: Caller): Promise<void>;
  /** Runs one prompt, on which the model makes `calls`. Gives the server's tools and the results as the model saw them. */
  run(calls: ToolCall[]): Promise<{ tools: string[]; results: string[] }>;
}

export interface AgentOptions {
  /** The server's name in the config. The default is `madang`. */
  server?: string;
  /** The variables that the config refers to. */
  env?: EnvVars;
  /** Lets Codex call the server's writing tools without asking, as it must when nobody watches. opencode never asks. */
  trustsServer?: boolean;
}

/** Starts a model that calls the tools whose names start with `prefix`, one in each step. */
async function startCallingModel(wire: WireFormat, prefix: string) {
  let planned: ToolCall[] = [];
  const model = await startModel(({ tools, results }) => {
    const call = planned[results.length];
    return call && tools.includes(prefix + call.name) ? { calls: [{ ...call, name: prefix + call.name }] } : "Done.";
  }, wire);
  onTestFinished(model.close);

  async function follow(calls: ToolCall[], runAgent: () => Promise<{ log(): string }>) {
    planned = calls;
    model.requests.length = 0;
    const agent = await runAgent();
    const last: ReceivedModelRequest | undefined = model.requests.findLast(({ tools }) => tools.length > 0);
    if (!last) throw new Error(`The agent did not ask its model:\n${agent.log()}`);
    const tools = last.tools.flatMap((name) => (name.startsWith(prefix) ? name.slice(prefix.length) : []));
    return { tools, results: last.results };
  }
  return { url: model.url, follow };
}

/** The features of Codex that reach OpenAI's services, or leave a process behind. */
const CODEX_FEATURES_OFF = ["api_key_model_discovery", "apps", "plugins", "remote_plugin", "daemon_auto_start"];

/** Sets Codex up for the current test, with `config` as its config.toml. */
export async function startCodex(config: string, options: AgentOptions = {}): Promise<Agent> {
  const { server = "madang", env, trustsServer } = options;
  const home = await createHome(env);
  // Codex names a namespace after its server, with `_` for each `-`.
  const model = await startCallingModel(codexResponses, `mcp__${server.replaceAll("-", "_")}.`);
  home.write(".codex/config.toml", config);
  const settings = [
    "model=scripted",
    "model_provider=scripted",
    `model_providers.scripted={ name = "Scripted", base_url = "${model.url}", stream_max_retries = 0 }`,
    "mcp_oauth_credentials_store=file",
    `mcp_servers.${server}.startup_timeout_sec=120`,
    ...(trustsServer ? [`mcp_servers.${server}.default_tools_approval_mode=approve`] : []),
    "check_for_update_on_startup=false",
    "analytics.enabled=false",
    "feedback.enabled=false",
    "otel.metrics_exporter=none",
    ...CODEX_FEATURES_OFF.map((name) => `features.${name}=false`),
  ];
  const codex = [...(await installAgent("codex")), ...settings.flatMap((setting) => ["--config", setting])];
  return {
    async signIn(user) {
      await home.run([...codex, "mcp", "login", server], user);
    },
    run: (calls) => model.follow(calls, () => home.run([...codex, "exec", "--skip-git-repo-check", "Use the tools."])),
  };
}

const OPENCODE_FEATURES_OFF = ["AUTOUPDATE", "MODELS_FETCH", "DEFAULT_PLUGINS", "LSP_DOWNLOAD", "SHARE"];

/** Sets opencode up for the current test, with `config` as its opencode.json. */
export async function startOpencode(config: string, { server = "madang", env }: AgentOptions = {}): Promise<Agent> {
  const model = await startCallingModel(opencodeChat, `${server}_`);
  const scripted = { npm: "@ai-sdk/openai-compatible", options: { baseURL: model.url }, models: { scripted: {} } };
  const home = await createHome({
    ...Object.fromEntries(OPENCODE_FEATURES_OFF.map((name) => [`OPENCODE_DISABLE_${name}`, "true"])),
    OPENCODE_CONFIG_CONTENT: JSON.stringify({
      model: "scripted/scripted",
      enabled_providers: ["scripted"],
      provider: { scripted },
    }),
    // opencode would otherwise download the package that plugins are written with.
    npm_config_offline: "true",
    ...env,
  });
  home.write(".config/opencode/opencode.json", config);
  const opencode = await installAgent("opencode");
  return {
    async signIn(user) {
      await home.run([...opencode, "mcp", "auth", server], user);
    },
    run: (calls) => model.follow(calls, () => home.run([...opencode, "run", "--title=Test", "Use the tools."])),
  };
}
