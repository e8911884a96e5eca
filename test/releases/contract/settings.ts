import { readFileSync } from "node:fs";
import { join } from "node:path";

/** What an operator can rely on, by the setting's name. */
type Settings = Record<string, { required: boolean; default: string; accepts: string[] }>;

const REQUIRED = { MADANG_SECRET: "0123456789abcdef", PUBLIC_URL: "https://madang.example", SETUP_TOKEN: "setup" };

/** Some values are accepted only beside another setting, so these are set while a value is tried. */
const COMPANIONS = {
  GITHUB_CLIENT_SECRET: "secret",
  GOOGLE_CLIENT_SECRET: "secret",
  OIDC_ISSUER: "https://id.example",
  OIDC_CLIENT_ID: "id",
  OPENAI_API_KEY: "key",
  ANTHROPIC_API_KEY: "key",
  GOOGLE_API_KEY: "key",
  COMPATIBLE_BASE_URL: "https://models.example/v1",
};

/** A value of each form that a setting takes, with some at the edges of its range. */
const FORMS = [
  ...["x", "Any text, 아무 글", "0123456789abcdef", "x".repeat(64)],
  ...["0", "0.001", "1", "1000", "1000000000000"],
  ...["true", "false", "TRUE", "yes", "no", "on", "off"],
  ...["http://localhost:8787", "https://example.com/a/path/"],
  ...["openai:a", "anthropic:a", "google:a", "workers-ai:@cf/a/b", "compatible:a:8b", "offline, openai:a,"],
  "openai:a=1000, 2000",
];

/**
 * Finds the settings of `checkout` by trying values on its parser, which also shows the rules that a schema cannot
 * state. Given the `released` settings, it tries the values that they accepted.
 */
export async function describeSettings(checkout: string, released?: Settings): Promise<Settings> {
  const { SETTING_NAMES, parseSettings } = await import(join(checkout, "workers/contract/settings.ts"));
  const parse = (source: object) => {
    try {
      return parseSettings(source);
    } catch {
      return undefined;
    }
  };
  const words = released ? [] : wordsInSchema(checkout);
  // This throws, with the setting's name, if one is required that was not before.
  const defaults = parseSettings(REQUIRED);

  function describe(name: string) {
    const accepts = (value: string) => parse({ ...REQUIRED, ...COMPANIONS, [name]: value }) !== undefined;
    const takesAnyText = FORMS.slice(1, 4).every(accepts);
    const tried = released?.[name]?.accepts ?? [...new Set([...FORMS, ...(takesAnyText ? [] : words)])];
    const required = parse({ ...REQUIRED, [name]: "" }) === undefined;
    return {
      required,
      default: required ? "" : textOf(defaults[name]),
      accepts: tried.filter(accepts),
    };
  }
  return Object.fromEntries(SETTING_NAMES.map((name: string) => [name, describe(name)]));
}

/** Describes each way in which today's settings break a configuration that the release took. */
export function settingBreaks(released: Settings, today: Settings): string[] {
  const required = Object.keys(today).filter((name) => today[name].required && !released[name]?.required);
  const changed = Object.entries(released).flatMap(([name, old]) => {
    const now = today[name];
    if (!now) return `${name} is gone`;
    const keepsDefault = old.required || old.default === now.default;
    return [
      ...old.accepts.filter((value) => !now.accepts.includes(value)).map((value) => `${name} refuses "${value}"`),
      ...(keepsDefault ? [] : [`${name} has the default "${now.default}", and had "${old.default}"`]),
    ];
  });
  return [...required.map((name) => `${name} is now required`), ...changed];
}

/** Every quoted word in the schema's source, which includes the values of its enums, alone and as `rule=severity`. */
function wordsInSchema(checkout: string) {
  const source = ["settings.ts", "findings.ts"].map((file) =>
    readFileSync(join(checkout, "workers/contract", file), "utf8"),
  );
  const words = [...new Set(source.join("").match(/(?<=")[a-z][a-z-]*(?=")/g))];
  return words.flatMap((word) => [word, `${word}=off`, `no-tools=${word}`]);
}

/** A parsed value as an operator would write it. Unset and empty are the same. */
function textOf(value: unknown) {
  return value instanceof Map ? [...value].map((entry) => entry.join("=")).join() : String(value ?? "");
}
