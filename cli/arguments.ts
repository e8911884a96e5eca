import { type ParseArgsConfig, parseArgs } from "node:util";
import { CliError, rootCauseMessage } from "./errors.ts";

export function parseArguments<const Config extends ParseArgsConfig>(config: Config) {
  try {
    return parseArgs(config);
  } catch (error) {
    throw new CliError(`${rootCauseMessage(error)}\nSee madang --help.`);
  }
}

/**
 * Parses the values of a repeated `--header "Name: value"`. An error never quotes a value, because it may be a secret.
 */
export function parseHeaders(lines: string[] = []): Record<string, string> {
  return Object.fromEntries(
    lines.map((line) => {
      const [, name, value] = /^([\w!#$%&'*+.^`|~-]+):\s*([\x20-\x7e]+)$/.exec(line) ?? [];
      if (!name || !value) throw new CliError('--header must look like "Name: value", in ASCII.');
      return [name, value];
    }),
  );
}
