import { deriveCipher, stepLabel } from "../../workers/contract/backup/cipher.ts";
import { anonymousCaller } from "./caller.ts";
import { type EnvVars, startCli } from "./command.ts";
import { listen } from "./loopback.ts";

export const SECRET = "the secret of the original and of its copy";

/** Runs `madang` with `SECRET`, and resolves to its exit code and output. The promise has the running `command`. */
export function runWithSecret(args: string[], env: EnvVars = {}) {
  const command = startCli(args, { env: { MADANG_SECRET: SECRET, ...env } });
  return Object.assign(
    command.exited.then((code) => ({ code, log: command.log() })),
    { command },
  );
}

export async function signIn(product: { url: string }, { email, password }) {
  const caller = anonymousCaller(product);
  const response = await caller.fetch("/api/auth/sign-in/email", {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify({ email, password }),
  });
  if (!response.ok) throw new Error(`Sign-in answered ${response.status}: ${await response.text()}`);
  return caller;
}

/**
 * Relays a command's requests to a product, and keeps their bytes in `traffic`. `beforeStep` runs before each step. It
 * may return "drop" to keep the step from the product, or "lose the answer".
 */
export async function startStepRelay(product: { url: string }, beforeStep: (name: string, input) => unknown) {
  const traffic: Buffer[] = [];
  const listener = await listen(async (request) => {
    const { pathname, search, searchParams } = new URL(request.url);
    const { challenge, number, name } = Object.fromEntries(searchParams);
    const body = await request.bytes();
    let fault: unknown;
    if (name) {
      const cipher = await deriveCipher(SECRET, "session", challenge);
      const input = await cipher.open(stepLabel("request", Number(number), name), body);
      fault = await beforeStep(name, JSON.parse(new TextDecoder().decode(input)));
    }
    if (fault === "drop") return new Response(null, { status: 502 });
    const response = await fetch(product.url + pathname + search, { method: "POST", body });
    const answer = await response.bytes();
    traffic.push(Buffer.concat([Buffer.from(search + [...request.headers]), body, answer]));
    return fault === "lose the answer"
      ? new Response(null, { status: 502 })
      : new Response(answer, { status: response.status });
  });
  return { ...listener, traffic };
}
