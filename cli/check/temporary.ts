import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { IssuedApiToken } from "../../workers/contract/accounts.ts";
import { chosenMadang, type Madang, request } from "../api.ts";
import { Failure } from "../failure.ts";
import { startInstance } from "../serve/instance.ts";
import { givenSettings, newSecret } from "../settings.ts";
import { interrupted } from "../signals.ts";

/** Does `work` at the Madang that the user named, or else at a local one that exists for just that long. */
export async function withMadang<Result>(
  options: { madang?: string; token?: string },
  work: (madang: Madang) => Promise<Result>,
): Promise<Result> {
  const { MADANG_URL, MADANG_TOKEN } = process.env;
  if (options.madang || options.token || MADANG_URL || MADANG_TOKEN) return work(chosenMadang(options));

  const dataDir = mkdtempSync(join(tmpdir(), "madang-"));
  // The user's other settings are for their real instance, and a fault in one must not stop a check.
  const { CHECK_SEVERITIES = "" } = givenSettings();
  try {
    const instance = await startInstance({ port: 0, dataDir, settings: { CHECK_SEVERITIES, SAMPLES: "false" } });
    const stopping = interrupted().then(() => Promise.reject(new Failure("Interrupted.")));
    return await Promise.race([signUp(instance.url).then(work), stopping]).finally(instance.stop);
  } finally {
    rmSync(dataDir, { recursive: true, force: true });
  }
}

async function signUp(url: string): Promise<Madang> {
  const response = await fetch(`${url}/api/auth/sign-up/email`, {
    method: "POST",
    headers: { origin: url, "content-type": "application/json" },
    body: JSON.stringify({ name: "Command line", email: "cli@example.com", password: newSecret() }),
  });
  if (!response.ok) throw new Failure(`The temporary Madang refused a sign-up: ${await response.text()}`);
  const cookie = response.headers.getSetCookie().map((line) => line.split(";")[0]);
  const { token } = await request(
    { url },
    {
      method: "POST",
      path: "/tokens",
      body: { name: "Command line" },
      headers: { origin: url, cookie: cookie.join("; ") },
      response: IssuedApiToken,
    },
  );
  return { url, token };
}
