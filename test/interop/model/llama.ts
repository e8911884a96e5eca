import { rmSync } from "node:fs";
import { join } from "node:path";
import { afterAll, vi } from "vitest";
import { freePort } from "../../support/loopback.ts";
import { startProduct } from "../../support/product.ts";
import { installConda, installOnce, installPython, PROGRAMS, requireToolchain, runInstaller } from "../install.ts";
import { startListening } from "../start.ts";

const REPOSITORY = "HuggingFaceTB/SmolLM2-135M-Instruct";
const COMMIT = "12fd25f77366fa6b3b4b768ec3050bf629380bac";

/** Downloads the publisher's checkpoint, and returns the path of a GGUF file made from it. */
async function installModel() {
  requireToolchain("curl");
  const convert = await installPython("gguf", "to_gguf.py");
  const installed = await installOnce(`model-${COMMIT}`, "python/to_gguf.py", async (folder) => {
    const files = `https://huggingface.co/${REPOSITORY}/resolve/${COMMIT}/{config.json,tokenizer.json,model.safetensors}`;
    await runInstaller(["curl", "--fail", "--location", "--no-progress-meter", "--remote-name-all", files], folder);
    await runInstaller([...convert, folder, "model.gguf"], folder);
    rmSync(join(folder, "model.safetensors"));
  });
  return join(installed, "model.gguf");
}

/**
 * Starts llama.cpp's server with these flags, and a Madang that uses it as the README says, for one test file. The
 * model always takes the likeliest token, so a prompt has one answer.
 */
export async function startLocalModel(flags: string[], settings = {}) {
  const server = join(await installConda("llama"), "llama-server");
  const model = ["--model", await installModel(), "--jinja", "--chat-template-file", join(PROGRAMS, "smollm2.jinja")];
  const port = await freePort();
  const network = ["--host", "127.0.0.1", "--port", String(port), "--offline", "--no-webui"];
  const inference = ["--temp", "0", "--threads", "1", "--parallel", "1"];
  const llama = await startListening([server, ...model, ...network, ...inference, ...flags], port);
  afterAll(llama.kill);
  // The server listens while it is still loading the model.
  await vi.waitUntil(async () => (await fetch(`${llama.url}/health`)).ok, { timeout: 120_000, interval: 200 });

  const product = await startProduct({
    MODELS: "compatible:local",
    COMPATIBLE_BASE_URL: `${llama.url}/v1`,
    ...settings,
  });
  afterAll(product.stop);
  return { llama, product };
}
