import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fillPath, type RequestOf } from "../../workers/contract/routes/calls.ts";
import { callMadang, type MadangEndpoint, resolveEndpoint } from "../api.ts";
import { CliError } from "../errors.ts";
import { startInstance } from "../serve/instance.ts";
import { newSecret, readUserSettings } from "../settings.ts";
import { unlessInterrupted } from "../signals.ts";

/**
 * Runs `work` against the instance that the user named, or else against a temporary local one that is deleted
 * afterwards.
 */
export async function withMadang<Result>(
  options: { madang?: string; token?: string },
  work: (madang: MadangEndpoint) => Promise<Result>,
): Promise<Result> {
  const { MADANG_URL, MADANG_TOKEN } = process.env;
  if (options.madang || options.token || MADANG_URL || MADANG_TOKEN) return work(resolveEndpoint(options));

  const dataDir = mkdtempSync(join(tmpdir(), "madang-"));
  // The user's other settings are for their real instance, and a fault in one must not stop a check.
  const { CHECK_SEVERITIES = "" } = readUserSettings();
  try {
    const instance = await startInstance({ port: 0, dataDir, settings: { CHECK_SEVERITIES, SAMPLES: "false" } });
    return await unlessInterrupted(signUp(instance.url).then(work), "Interrupted.").finally(instance.stop);
  } finally {
    rmSync(dataDir, { recursive: true, force: true });
  }
}

async function signUp(url: string): Promise<MadangEndpoint> {
  const route = "POST /sign-up/email";
  const body: RequestOf<typeof route>["body"] = {
    name: "Command line",
    email: "cli@example.com",
    password: newSecret(),
  };
  const response = await fetch(`${url}/api/auth${fillPath(route)}`, {
    method: "POST",
    headers: { origin: url, "content-type": "application/json" },
    body: JSON.stringify(body),
  });
  if (!response.ok) throw new CliError(`The temporary Madang refused a sign-up: ${await response.text()}`);
  const cookie = response.headers.getSetCookie().map((line) => line.split(";")[0]);
  const headers = { origin: url, cookie: cookie.join("; ") };
  const { token } = await callMadang({ url, headers }, "POST /tokens", { body: { name: "Command line" } });
  return { url, token };
}
