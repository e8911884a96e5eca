import { parseSettings, type Settings } from "../contract/settings.ts";
import { apiError } from "./errors.ts";
import type { AddressRules } from "./outbound/address.ts";

const parsed = new WeakMap<Env, Settings>();

/** Returns the settings, parsed once for each `env`. Throws `unavailable` if one of them is invalid. */
export function settingsOf(env: Env): Settings {
  let settings = parsed.get(env);
  if (!settings) {
    try {
      settings = parseSettings(env);
    } catch (error) {
      throw apiError("settings_invalid", { faults: error instanceof Error ? error.message : String(error) });
    }
    parsed.set(env, settings);
  }
  return settings;
}

/** The rules for an address that a user or a server gave. */
export function addressRulesOf(env: Env): AddressRules {
  return { allowLocal: settingsOf(env).ALLOW_LOCAL_SERVERS };
}
