import { existsSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { z } from "zod";
import { SETTING_NAMES } from "../../workers/contract/settings.ts";
import { parseArguments } from "../arguments.ts";
import { build } from "../build.ts";
import { CliError } from "../errors.ts";
import { checkSettings, newSecret, type RawSettings, readEnvFile, setupLink } from "../settings.ts";
import { withLeftoverNamespaces } from "./namespaces.ts";
import { readWranglerList, runWrangler } from "./wrangler.ts";

const Secret = z.object({ name: z.string() });
const DeployOutput = z.object({ type: z.literal("deploy"), targets: z.array(z.string()) });

export async function deployCommand(args: string[]): Promise<number> {
  const { values } = parseArguments({
    args,
    options: { url: { type: "string" }, settings: { type: "string" }, "dry-run": { type: "boolean" } },
  });
  const given: RawSettings = {
    ...(values.settings && readSettingsFile(values.settings)),
    ...(values.url && { PUBLIC_URL: values.url }),
  };
  const generated = { MADANG_SECRET: newSecret(), SETUP_TOKEN: newSecret() };
  checkSettings({ ...generated, PUBLIC_URL: "https://not-yet-known.example", ...given });
  // Wrangler builds too, but only after the migrations, and a build that fails must change nothing.
  await build();
  if (values["dry-run"]) {
    runWrangler(["deploy", "--dry-run"]);
    return 0;
  }

  const stored = listStoredSecrets();
  if (stored.has("MADANG_SECRET") && given.MADANG_SECRET && !given.MADANG_PREVIOUS_SECRETS) {
    console.log("Keeping the stored MADANG_SECRET. To replace it, give the old one as MADANG_PREVIOUS_SECRETS.");
    delete given.MADANG_SECRET;
  }

  // An upgrade migrates first, so that the new code finds its tables. A first deploy uploads first, because the upload
  // creates the database, and the Worker serves nothing until it has its secrets.
  const isUpgrade = stored.has("MADANG_SECRET");
  if (isUpgrade) migrate();
  const address = isUpgrade ? upload([]) : withLeftoverNamespaces(upload);
  if (!isUpgrade) migrate();

  const defaults = Object.entries({ ...generated, PUBLIC_URL: address }).filter(([name]) => !stored.has(name));
  const secrets = { ...Object.fromEntries(defaults), ...given };
  if (!stored.has("PUBLIC_URL") && !secrets.PUBLIC_URL) {
    throw new CliError("The Worker has no address of its own. Deploy again with --url and the one that routes to it.");
  }
  if (Object.keys(secrets).length > 0) runWrangler(["secret", "bulk"], { input: JSON.stringify(secrets) });

  const url = secrets.PUBLIC_URL ?? address;
  console.log(url ? `\nMadang is deployed at ${url}` : "\nMadang is deployed.");
  if (url && secrets.SETUP_TOKEN)
    console.log(`If it has no admin yet, become it at ${setupLink(url, secrets.SETUP_TOKEN)}`);
  if (!isUpgrade && !given.MADANG_SECRET) {
    console.log(
      `Keep this, which Cloudflare never shows again. A restore or a rotation needs it:\nMADANG_SECRET=${generated.MADANG_SECRET}`,
    );
  }
  return 0;
}

/**
 * Applies the D1 migrations. The empty input keeps wrangler from asking for confirmation: if the user declined, it
 * would exit with 0 and the code would be uploaded anyway.
 */
function migrate(): void {
  runWrangler(["d1", "migrations", "apply", "DB", "--remote"], { input: "" });
}

function readSettingsFile(file: string): RawSettings {
  if (!existsSync(file)) throw new CliError(`There is no settings file ${file}.`);
  const entries = Object.entries(readEnvFile(file));
  const unknown = entries.find(([name]) => !SETTING_NAMES.some((known) => known === name));
  if (unknown) throw new CliError(`${file} has ${unknown[0]}, which is not a setting.`);
  return Object.fromEntries(entries.flatMap(([name, value]) => (value ? [[name, value]] : [])));
}

/** Lists the names of the Worker's secrets. A Worker that does not exist yet has none. */
function listStoredSecrets(): Set<string> {
  // Any other failure must stop the deploy: taking it for a new Worker would replace a secret that is in use.
  const secrets = readWranglerList(["secret", "list", "--format", "json"], Secret, /Worker ".*" not found/);
  return new Set(secrets.map(({ name }) => name));
}

/** Uploads the Worker and returns its address: a custom domain if it has one, or else the one at workers.dev. */
function upload(flags: string[]): string | undefined {
  const folder = mkdtempSync(join(tmpdir(), "madang-"));
  const output = join(folder, "output.jsonl");
  try {
    runWrangler(["deploy", ...flags], { env: { WRANGLER_OUTPUT_FILE_PATH: output } });
    const lines = readFileSync(output, "utf8").trim().split("\n");
    const targets = lines.flatMap((line) => DeployOutput.safeParse(JSON.parse(line)).data?.targets ?? []);
    const domain = targets.find((target) => target.includes(" (custom domain"))?.split(" ")[0];
    return domain ? `https://${domain}` : targets.find((target) => target.startsWith("https://"));
  } finally {
    rmSync(folder, { recursive: true });
  }
}
