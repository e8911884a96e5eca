import type { JsonObject } from "../../contract/common.ts";
import { splitCommandLine } from "../../contract/configs/fields.ts";
import { isJsonObject } from "../../contract/json.ts";
import { findEndpointInArguments, splitOptionValues } from "./commands.ts";

/** Matches a proxy as a program, a package or an image, with or without a version. */
const PROXY =
  /(?:^|[\\/])(mcp[-_]remote|supergateway|mcp[-_]proxy|mcp-stdio|fastmcp)(?:(?:@|==|:)[^\\/]*|\.cmd|\.exe)?$/;

/** Matches the options with which a proxy works the other way round, and serves a local command over HTTP. */
const SERVES_LOCAL_COMMAND = /^(--stdio|--(sse-)?port|--named-server.*|--)$/;

/**
 * Reads the command of a proxy, through which a client that speaks only stdio reaches a remote server. Returns undefined
 * for a command that runs a local server, and no `url` for an `mcp-remote` that lacks one.
 */
export function readProxyCommand({
  command,
  args,
  env,
}: JsonObject): Partial<ReturnType<typeof findEndpointInArguments>> {
  const words = [typeof command === "string" ? splitCommandLine(command) : command, args]
    .flat()
    .filter((word) => typeof word === "string")
    // A shell is given the whole command as one argument.
    .flatMap((word, index, all) => (/^(-l?c|\/c)$/i.test(all[index - 1] ?? "") ? splitCommandLine(word) : word));
  const start = words.findIndex((word) => PROXY.test(word));
  if (start < 0) return undefined;
  const proxy = PROXY.exec(words[start] ?? "")?.[1]?.replace("_", "-");
  const options = splitOptionValues(words.slice(start + 1));
  if (proxy === "mcp-remote") return findEndpointInArguments(options) ?? {};
  if (proxy === "fastmcp") {
    const target = options[options.indexOf("run") + 1] ?? "";
    return /^https?:/.test(target) ? { url: target, headers: {} } : undefined;
  }
  const isGiven = (option: RegExp) => options.some((word) => option.test(word));
  if (isGiven(SERVES_LOCAL_COMMAND) && !isGiven(/^--(sse|streamableHttp)$/)) return undefined;
  if (proxy !== "mcp-proxy") return findEndpointInArguments(options);

  const endpoint = findEndpointInArguments(joinHeaderPairs(options));
  const token = isJsonObject(env) && env.API_ACCESS_TOKEN;
  if (!endpoint || typeof token !== "string") return endpoint;
  return { ...endpoint, headers: { ...endpoint.headers, Authorization: `Bearer ${token}` } };
}

/** Rewrites mcp-proxy's `--headers NAME VALUE` as `--headers "NAME: VALUE"`. */
function joinHeaderPairs(options: string[]): string[] {
  const isName = (index: number) =>
    /^(-H|--headers)$/.test(options[index - 1] ?? "") &&
    !options[index]?.includes(":") &&
    !/^(-|https?:)/.test(options[index + 1] ?? "-");
  return options.flatMap((word, index) => {
    if (isName(index)) return `${word}: ${options[index + 1]}`;
    return isName(index - 1) ? [] : word;
  });
}
