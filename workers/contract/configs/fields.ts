import type { JsonObject } from "../common.ts";
import { isJsonNumber, isJsonObject } from "../json.ts";
import { toText } from "../numbers.ts";

const WORD = /(?:"[^"]*"|'[^']*'|\S)+/g;
const QUOTED = /"([^"]*)"|'([^']*)'/g;

/** Splits a command line into words and removes their quotes. Nothing is expanded. */
export function splitCommandLine(line: string): string[] {
  return line.match(WORD)?.map((word) => word.replace(QUOTED, "$1$2")) ?? [];
}

/**
 * Rewrites any client's entry with Claude Code's field names: `type`, `url`, `headers`, `command`, `args`, `env` and
 * `disabled`. Other fields are kept. So is a value of the wrong type, for the caller to report.
 */
export function toCommonFields(written: JsonObject): JsonObject {
  const fields = flattenFields(written);
  const program = fields.command ?? fields.cmd;
  const [command, ...firstArgs] = Array.isArray(program) ? program : [program];
  const args = fields.args ?? (Array.isArray(program) ? [] : undefined);
  const urls = [fields.httpUrl, fields.serverUrl, fields.url, fields.uri, fields.baseUrl];
  const env = fields.env ?? fields.environment ?? fields.envs;
  return {
    ...fields,
    type: [fields.type, fields.transportType, fields.transport].find((type) => typeof type === "string"),
    url: urls.find((url) => typeof url === "string" && url.trim()),
    headers: collectHeaders(fields),
    command: scalarToText(command) || undefined,
    args: Array.isArray(args) ? [...firstArgs, ...args].map(scalarToText) : args,
    env: isJsonObject(env) ? withTextValues(env) : env,
    disabled: fields.disabled === true || fields.enabled === false,
  };
}

/** Lifts the fields that Continue and Cline nest in `transport`, Goose in `config`, and Zed in `command`. */
function flattenFields(written: JsonObject): JsonObject {
  const { transport, config, command } = written;
  return {
    ...(isJsonObject(config) && typeof config.type === "string" && config),
    ...(isJsonObject(transport) && transport),
    ...written,
    ...(isJsonObject(command) && { ...command, command: command.path }),
  };
}

/** Gathers an entry's headers. Those for which Codex names a variable get a placeholder. */
function collectHeaders(fields: JsonObject): JsonObject {
  const { headers, http_headers, env_http_headers, requestOptions, bearer_token_env_var: variable } = fields;
  const given = [http_headers, isJsonObject(requestOptions) && requestOptions.headers, headers].filter(isJsonObject);
  const named = isJsonObject(env_http_headers) ? Object.entries(env_http_headers) : [];
  const token = typeof variable === "string" ? `\${${variable}}` : (fields.bearer_token ?? fields.apiKey);
  return withTextValues({
    ...Object.fromEntries(given.flatMap(Object.entries).map(([name, value]) => [name, value ?? ""])),
    ...Object.fromEntries(
      named.map(([name, variable]) => [name, `\${${typeof variable === "string" ? variable : name}:-}`]),
    ),
    ...(typeof token === "string" && token ? { Authorization: `Bearer ${token}` } : {}),
  });
}

function withTextValues(object: JsonObject): JsonObject {
  const given = Object.entries(object).filter(([, value]) => value !== null);
  return Object.fromEntries(given.map(([name, value]) => [name, scalarToText(value)]));
}

function scalarToText(value: unknown): unknown {
  if (typeof value === "boolean" || typeof value === "bigint") return String(value);
  return isJsonNumber(value) ? toText(value) : value;
}
