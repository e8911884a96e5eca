import type { JsonObject } from "../../contract/common.ts";
import { isServerJson, objectsIn } from "../../contract/configs/entries.ts";
import { splitCommandLine } from "../../contract/configs/fields.ts";
import { findUrlKeys, isKeyParameter, isSecretName } from "../../contract/credentials/url-keys.ts";
import { isJsonObject } from "../../contract/json.ts";
import type { LinkCommand } from "../../contract/market/imports.ts";
import { createMask, type Mask } from "../../platform/secrets/mask.ts";

const MAX_COMMAND_LENGTH = 8000;

/** How a stdio server is started, secrets and placeholders included. */
interface LocalCommand {
  words: string[];
  env: JsonObject;
  cwd?: unknown;
}

/** Matches a config's `${VAR}`, `${env:VAR}`, `{env:VAR}`, `${input:id}` or `${VAR:-default}`, and captures the name. */
const PLACEHOLDER = /(?:\$\{(?:env:|input:)?|\{env:)([^{}:]+)(?::-[^{}]*)?\}/g;
const NAMED_VALUE = /^((--?)?([\w.-]+)(?:=|: ?(?!\/\/)))(.+)$/s;

/**
 * Writes the `madang link` command that serves a config's stdio server, for a POSIX shell. The answer holds no secret, so
 * each argument that may be one becomes a shell variable. It is undefined if the entry does not say how to start it.
 */
export function toLinkCommand(name: string, fields: unknown, madangUrl: string): LinkCommand | undefined {
  const local = isJsonObject(fields) && (isServerJson(fields) ? fromPackages(fields) : fromFields(fields));
  if (!local || local.words.length === 0 || local.words.join(" ").length > MAX_COMMAND_LENGTH) return undefined;
  const { words, env, cwd } = local;
  const secrets = Object.entries(env).filter(([variable]) => isSecretName(variable));
  const mask = createMask(secrets.map(([, value]) => String(value)));
  const hidden = words.map((word, index) => {
    const [option = "", previous = ""] = [words[index - 2], words[index - 1]];
    // mcp-proxy takes a header as two arguments, its name and its value.
    const isHeaderValue = /^(-H|--headers)$/.test(option) && !previous.includes(":") && !word.startsWith("-");
    return isHeaderValue ? `\${ARGUMENT_${index}}` : hideSecret(word, previous, `ARGUMENT_${index}`, mask);
  });
  const folder = typeof cwd === "string" && cwd ? [cwd] : [];
  const title = name.replace(/^-+/, "");
  const command = [
    ...folder.flatMap((path) => ["cd", toShellWord(path), "&&"]),
    ...["madang", "link", "--madang", madangUrl, ...(title ? ["--name", title] : []), "--"].map(quoteForShell),
    ...hidden.map(toShellWord),
  ].join(" ");
  // A terminal would act on a control character as the command is pasted.
  if (command.length > MAX_COMMAND_LENGTH || /\p{Cc}/u.test(command)) return undefined;
  const used = [...folder, ...hidden].flatMap((word) => [...word.matchAll(PLACEHOLDER)].map(([, id = ""]) => id));
  const passedOn = Object.keys(env).filter((variable) => /^\w{1,100}$/.test(variable));
  return { command, variables: [...new Set([...passedOn, ...used.map(toVariableName)])] };
}

function fromFields({ command, args, env, cwd }: JsonObject): LocalCommand {
  // With `args`, the command is one program, whose path may have spaces.
  const program = typeof command === "string" && args === undefined ? splitCommandLine(command) : command;
  const words = [program, args].flat().filter((word) => ["string", "number", "boolean"].includes(typeof word));
  return { words: words.map(String), env: isJsonObject(env) ? env : {}, cwd };
}

/** The words that run a package of each registry, and what stands between its name and its version. */
const RUNNERS = new Map<unknown, [words: string[], separator: string]>([
  ["npm", [["npx", "-y"], "@"]],
  ["pypi", [["uvx"], "=="]],
  ["oci", [["docker", "run", "-i", "--rm"], ":"]],
]);

/** Reads the first stdio package of a server.json that has a known runner. */
function fromPackages({ packages }: JsonObject): LocalCommand | undefined {
  for (const found of objectsIn(packages)) {
    const { registryType, identifier, version, transport } = found;
    const [runner, separator] = RUNNERS.get(registryType) ?? [];
    if (!runner || typeof identifier !== "string" || (isJsonObject(transport) && transport.type !== "stdio")) continue;
    const variables = objectsIn(found.environmentVariables).flatMap(({ name, isRequired }) =>
      isRequired && typeof name === "string" ? name : [],
    );
    const isPinned = typeof version !== "string" || version === "latest" || /[:@][^/]*$/.test(identifier);
    const words = [
      ...runner,
      ...argumentsOf(found.runtimeArguments),
      ...(registryType === "oci" ? variables.flatMap((variable) => ["-e", variable]) : []),
      isPinned ? identifier : identifier + separator + version,
      ...argumentsOf(found.packageArguments),
    ];
    return { words, env: Object.fromEntries(variables.map((variable) => [variable, ""])) };
  }
  return undefined;
}

/** Lists the arguments of a package that have a value or need one. What the user must give becomes a placeholder. */
function argumentsOf(list: unknown): string[] {
  return objectsIn(list).flatMap(({ type, name, value, valueHint, isRequired, isSecret, ...rest }) => {
    if (value === undefined && !isRequired) return [];
    const given = value ?? rest.default;
    const word =
      typeof given === "string" && !isSecret
        ? given.replace(/(?<!\$)\{[^{}]+\}/g, "$$$&")
        : `\${${toVariableName(String(valueHint ?? name ?? "value"))}}`;
    return type === "named" && typeof name === "string" ? [name, word] : [word];
  });
}

/** Replaces what may be a secret in an argument with a placeholder. `previous` is the argument before it. */
function hideSecret(word: string, previous: string, fallbackName: string, mask: Mask): string {
  const [, prefix = "", dashes, name = "", value = word] = NAMED_VALUE.exec(word) ?? [];
  const option = /^--?[\w-]+$/.test(previous) && !word.startsWith("-") ? previous : "";
  const placeholder = (id: string) => `\${${toVariableName(id)}}`;
  if (value.replace(PLACEHOLDER, "") === "") return word;
  if (isSecretName(option)) return placeholder(option);
  const isHeader = /^(-H|--headers?)$/.test(dashes ? dashes + name : option);
  const isVariable = /^[A-Z][A-Z\d_]*=$/.test(prefix);
  if (name && (isHeader || isVariable || isSecretName(name))) return prefix + placeholder(name);
  const isSecret =
    isHeader ||
    mask(word) !== word ||
    /:\/\/[^/]*:[^/]*@|(key|token|secret|passw(or)?d|pwd)["']?\s*[=:]/i.test(value) ||
    (/^\w+:\/\//.test(value)
      ? findUrlKeys({ url: value }).length > 0
      : !/^[.~/@]/.test(value) && isKeyParameter({ name, value, written: value }));
  if (!isSecret) return word;
  return dashes ? prefix + placeholder(name) : placeholder(option || fallbackName);
}

function toVariableName(id: string): string {
  if (/^[a-z_]\w*$/i.test(id)) return id;
  const letters = id.replace(/^-+/, "").replace(/\W+/g, "_").toUpperCase();
  return /^[A-Z_]/.test(letters) ? letters : `_${letters}`;
}

/** Quotes a word so that the shell expands its placeholders and nothing else. */
function toShellWord(word: string): string {
  const parts = word.split(PLACEHOLDER);
  const quoted = parts.map((part, index) => (index % 2 ? `"$${toVariableName(part)}"` : part && quoteForShell(part)));
  return quoted.join("") || "''";
}

function quoteForShell(text: string): string {
  return /^[\w@%+:,./-][\w@%+=:,./-]*$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;
}
