import { randomBytes } from "node:crypto";
import { existsSync, linkSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parseEnv } from "node:util";
import { parseSettings, SETTING_NAMES } from "../workers/contract/settings.ts";
import { CliError, rootCauseMessage } from "./errors.ts";

/** The settings as the Worker receives them, as unparsed strings. */
export type RawSettings = Record<string, string>;

/** Reads the settings that the user gave. The process environment overrides the current folder's .dev.vars. */
export function readUserSettings(): RawSettings {
  return { ...pickSettings(readEnvFile(".dev.vars")), ...pickSettings(process.env) };
}

/**
 * Completes the given settings with local defaults and generated secrets. A bad setting throws an error that names it.
 */
export function buildLocalSettings(given: RawSettings, port: number, dataDir: string): RawSettings {
  const settings = {
    PUBLIC_URL: `http://127.0.0.1:${port}`,
    SIGNUP: "open",
    MODELS: "offline",
    ALLOW_LOCAL_SERVERS: "true",
    RATE_LIMITS: "off",
    ...loadOrCreateSecrets(dataDir),
    ...given,
  };
  checkSettings(settings);
  return settings;
}

export function checkSettings(settings: RawSettings): void {
  try {
    parseSettings(settings);
  } catch (error) {
    throw new CliError(rootCauseMessage(error));
  }
}

export function newSecret(): string {
  return randomBytes(32).toString("base64url");
}

export function setupLink(publicUrl: string, token: string): string {
  return new URL(`/setup?${new URLSearchParams({ token })}`, publicUrl).href;
}

function loadOrCreateSecrets(dataDir: string): RawSettings {
  const file = join(dataDir, "secrets.env");
  if (!existsSync(file)) {
    // The file is put in place with a hard link, which is atomic and never replaces the secrets of a process that got
    // there first.
    const tempFile = `${file}.${process.pid}`;
    writeFileSync(tempFile, `MADANG_SECRET=${newSecret()}\nSETUP_TOKEN=${newSecret()}\n`, { mode: 0o600, flush: true });
    try {
      linkSync(tempFile, file);
    } catch (error) {
      if (!existsSync(file)) throw error;
    } finally {
      rmSync(tempFile);
    }
  }
  return pickSettings(readEnvFile(file));
}

export function readEnvFile(file: string): NodeJS.Dict<string> {
  return existsSync(file) ? parseEnv(readFileSync(file, "utf8")) : {};
}

function pickSettings(source: NodeJS.Dict<string>): RawSettings {
  return Object.fromEntries(SETTING_NAMES.flatMap((name) => (source[name] ? [[name, source[name]]] : [])));
}
