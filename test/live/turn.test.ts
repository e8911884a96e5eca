import { expect, onTestFinished, test } from "vitest";
import { SETTING_NAMES } from "../../workers/contract/settings.ts";
import { PROVIDERS } from "../fixtures/providers.ts";
import { signUp } from "../support/caller.ts";
import { startProduct } from "../support/product.ts";
import { addServer } from "../support/testbed.ts";
import { openDialogue, storedText } from "../support/turns.ts";

const { env } = process;
const PROVIDER_SETTINGS = SETTING_NAMES.filter((name) => /_(API_KEY|BASE_URL)$/.test(name) && env[name]);

/** Those in `MODELS`, or else one for each key that is set. */
const models =
  env.MODELS?.split(",").map((id) => id.trim()) ??
  (["openai", "anthropic", "google"] as const).flatMap((provider) =>
    env[`${provider.toUpperCase()}_API_KEY`] ? PROVIDERS[provider].id : [],
  );

if (models.length === 0) test.skip("no model to try: set a provider's API key, or MODELS", () => {});

test.each(models)("%s runs a tool turn, and another on that history", async (model) => {
  const product = await startProduct({
    ...Object.fromEntries(PROVIDER_SETTINGS.map((name) => [name, env[name]])),
    MODELS: model,
  });
  onTestFinished(product.stop);
  const user = await signUp(product);
  const server = await addServer(user);
  const dialogue = await openDialogue(user, { servers: [server.slug] });

  for (const [a, b] of [
    [317, 425],
    [108, 263],
  ]) {
    const { last, records } = await dialogue.turn({ text: `Use the add tool on ${a} and ${b}.` });
    expect(last).toMatchObject({ type: "complete", reason: "done" });
    expect(server.calls().at(-1)).toMatchObject({ name: "add", arguments: { a, b } });
    expect(storedText(records)).toContain(String(a + b));
  }
});
