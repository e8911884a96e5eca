import { existsSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, isAbsolute, resolve, sep } from "node:path";
import { parseEnv } from "node:util";
import { z } from "zod";
import type { ConfigEntry } from "../../workers/contract/configs/entries.ts";
import { splitCommandLine } from "../../workers/contract/configs/fields.ts";
import { decodeConfigFile } from "../../workers/contract/configs/syntax.ts";
import { CliError, rootCauseMessage } from "../errors.ts";
import type { LinkTarget } from "./local-server.ts";

const Strings = z.record(z.string(), z.string()).default({});

const EntryFields = z.object({
  type: z.string().optional(),
  disabled: z.boolean(),
  command: z.string().optional(),
  args: z.array(z.string()).optional(),
  env: Strings,
  envFile: z.string().nullish(),
  cwd: z.string().nullish(),
  url: z.string().optional(),
  headers: Strings,
});
type EntryFields = z.infer<typeof EntryFields>;

/** Matches the folder in which a client keeps its settings, at the end of a path. */
const CLIENT_FOLDER =
  /[\\/]\.(vscode|cursor|gemini|qwen|codex|zed|roo|kilocode|claude|opencode|windsurf|amazonq|(kiro|continue)([\\/](settings|mcpServers))?)$/;
const PROJECT_FILE = /^(\.mcp|opencode|\.?crush)\.jsonc?$/;

/** Matches `${VAR}`, `${env:VAR}`, `${VAR:-default}`, opencode's `{env:VAR}` and `{file:path}`, and `$VAR`. */
const PLACEHOLDER =
  /\$\{\{ *secrets\.(?<secret>\w+) *\}\}|\$\{(?:env:)?(?<braced>[^}]+?)(?::-(?<fallback>[^}]*))?\}|\{env:(?<tagged>\w+)\}|\{file:(?<path>[^}]+)\}|\$(?<bare>\w+)/g;

/** What an entry's placeholders and paths are resolved with. */
interface EntryScope {
  file: string;
  project: string;
  home: string;
  variables: NodeJS.Dict<string>;
  /** The variables that the entry gives its command, which may fill in their placeholders itself, as mcp-remote does. */
  passedOn: Record<string, string>;
}

/** Works out how the entry's own client would start or reach its server. Throws the reason if that cannot be done. */
export function toLinkTarget(entry: ConfigEntry, file: string, environment: NodeJS.Dict<string>): LinkTarget {
  const parsed = EntryFields.safeParse(entry.fields);
  if (!parsed.success) throw new Error(`its ${parsed.error.issues[0]?.path.join(".") || "entry"} is malformed.`);
  const fields = parsed.data;
  if (fields.disabled) throw new Error("it is switched off.");

  const home = environment.HOME ?? homedir();
  const project = entry.project ?? findProject(resolve(file), home);
  const variables = { ...folderVariables(project, home), ...environment };
  const outer: EntryScope = { file: resolve(file), project, home, variables, passedOn: {} };
  const fromFile = fields.envFile ? readEntryEnvFile(resolve(project, fillPath(fields.envFile, outer))) : {};
  const scope = { ...outer, variables: { ...fromFile, ...variables } };
  const env = { ...fromFile, ...mapValues(fields.env, (text) => fillPath(text, scope)) };

  if (fields.command) return { kind: "stdio", ...locateCommand(fields, { ...scope, passedOn: env }), env };
  if (!fields.url) throw new Error("it has neither a command nor a URL.");
  const fill = (text: string) => fillPlaceholders(text, { ...scope, variables: { ...scope.variables, ...env } });
  const headers = Object.entries(mapValues(fields.headers, fill)).filter(([, value]) => value !== "");
  // opencode's type for a server at a URL does not name a transport.
  return parseUrlTarget(fill(fields.url), Object.fromEntries(headers), fields.type === "remote" ? "" : fields.type);
}

/** A config in the home folder is for all projects, so its project is the current folder. */
function findProject(file: string, home: string): string {
  const folder = dirname(file).replace(CLIENT_FOLDER, "");
  const isForAll =
    (folder === home && /\.(cursor|gemini|codex|claude)\b/.test(file)) || isInside(file, resolve(home, ".config"));
  return isForAll ? process.cwd() : folder || sep;
}

export function isInside(path: string, folder: string): boolean {
  return (path + sep).startsWith(resolve(folder) + sep);
}

function folderVariables(project: string, home: string): Record<string, string> {
  const names = [
    "workspaceFolder",
    "workspaceRoot",
    "workspacePath",
    "CLAUDE_PROJECT_DIR",
    "CLAUDE_PLUGIN_ROOT",
    "extensionPath",
  ];
  return {
    ...Object.fromEntries(names.map((name) => [name, project])),
    workspaceFolderBasename: basename(project),
    userHome: home,
    pathSeparator: sep,
    "/": sep,
  };
}

function readEntryEnvFile(path: string): Record<string, string> {
  try {
    const { MADANG_TOKEN, ...variables } = Strings.parse({ ...parseEnv(decodeConfigFile(readFileSync(path))) });
    return variables;
  } catch (error) {
    throw new Error(`its envFile ${path} cannot be read: ${rootCauseMessage(error)}`);
  }
}

/** Resolves a command and its folder against the project, unless the paths that it names are only in the current folder. */
function locateCommand(fields: EntryFields, scope: EntryScope): { command: string; args: string[]; cwd?: string } {
  const { project, file } = scope;
  const fill = (text: string) => fillPath(text, scope);
  const line = fields.command ?? "";
  const folder = fields.cwd ? fill(fields.cwd) : "";
  const isFileIn = (at: string) => [folder, ""].some((below) => existsSync(resolve(at, below, fill(line))));
  // Cursor also takes a whole command line.
  const isLine = !fields.args?.length && /\s/.test(line) && !isFileIn(project) && !isFileIn(".");
  const [program = "", ...args] = (isLine ? splitCommandLine(line) : [line, ...(fields.args ?? [])]).map(fill);
  const isPath = /[\\/]/.test(program);

  const paths = [folder, isPath ? program : "", ...args].filter((path) => path && !isAbsolute(path));
  const hasPaths = (at: string) => paths.some((path) => existsSync(resolve(at, path)));
  const base = hasPaths(project) || !hasPaths(".") ? project : process.cwd();
  const isProjectConfig = project !== dirname(file) || PROJECT_FILE.test(basename(file));
  const cwd = folder || isProjectConfig || hasPaths(project) ? resolve(base, folder) : undefined;
  if (cwd && !existsSync(cwd)) throw new Error(`its folder ${cwd} does not exist.`);
  if (!isPath) return { command: program, args, cwd };
  const inFolder = resolve(cwd ?? base, program);
  return { command: existsSync(inFolder) ? inFolder : resolve(base, program), args, cwd };
}

function fillPath(text: string, scope: EntryScope): string {
  return expandHome(fillPlaceholders(text, scope), scope.home);
}

function expandHome(text: string, home: string): string {
  return text.replace(/(?<=^(--?[\w-]+=)?)~(?=$|[\\/])/, () => home);
}

function fillPlaceholders(text: string, { file, home, variables, passedOn }: EntryScope): string {
  return text.replace(PLACEHOLDER, (placeholder, ...match) => {
    const { secret, braced, fallback, tagged, path, bare }: NodeJS.Dict<string> = match.at(-1);
    // Only Gemini CLI and Crush fill in a `$VAR`. In other configs it is meant for a shell, or is part of a password.
    if (bare && !(/[\\/]\.(gemini|qwen)[\\/]|crush\.json$/.test(file) && Object.hasOwn(variables, bare)))
      return placeholder;
    const name = secret ?? braced ?? tagged ?? bare ?? "";
    const set = Object.hasOwn(variables, name) ? variables[name] : undefined;
    const value = path
      ? readFileSync(resolve(dirname(file), expandHome(path, home)), "utf8").trim()
      : set || (fallback ?? set);
    const { MADANG_TOKEN } = variables;
    if (name === "MADANG_TOKEN" || (MADANG_TOKEN && value?.includes(MADANG_TOKEN))) {
      throw new Error(`${placeholder} would give it your Madang token.`);
    }
    if (value !== undefined) return value;
    if (Object.hasOwn(passedOn, name)) return placeholder;
    throw new Error(`${placeholder} has no value in the environment.`);
  });
}

function mapValues(texts: Record<string, string>, change: (text: string) => string): Record<string, string> {
  return Object.fromEntries(Object.entries(texts).map(([name, text]) => [name, change(text)]));
}

export function parseUrlTarget(url: string, headers: Record<string, string>, type?: string): LinkTarget {
  const parsed = URL.parse(/^[\w.-]+:\d+(\/|$)/.test(url) ? `http://${url}` : url);
  if (!parsed || !/^https?:$/.test(parsed.protocol)) {
    throw new CliError(
      "Its address is not an http or https URL. A command goes after --, as in: madang link -- node server.js",
    );
  }
  // Credentials in the URL and invalid headers are rejected here, because `fetch` would reject them on each request
  // with an error that quotes the secret.
  if (parsed.username || parsed.password) {
    throw new CliError("Its address holds a user name or a password. Send them in an Authorization header.");
  }
  for (const [name, value] of Object.entries(headers)) {
    try {
      new Headers([[name, value]]);
    } catch {
      throw new CliError(`The name or the value of its header ${name} cannot be sent over HTTP.`);
    }
  }
  const isSse = type ? type === "sse" : /\/sse\/?$/.test(parsed.pathname);
  return { kind: isSse ? "sse" : "http", url: parsed.href, headers };
}
