import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { onTestFinished } from "vitest";
import type { Caller } from "../../support/caller.ts";
import { type Command, type EnvVars, startCommand, tempFolder } from "../../support/command.ts";
import { listen } from "../../support/loopback.ts";
import { expectSuccess } from "../../support/market.ts";

/**
 * Creates an empty home folder for the current test, in which a client runs apart from the developer's own settings.
 * Its browser only notes the URL, and its proxy refuses whatever is not for this machine.
 */
export async function createHome(variables: EnvVars = {}) {
  const folder = tempFolder();
  const openedUrl = join(folder, "opened-url");
  const proxy = await listen(() => new Response("The tests use no network.", { status: 403 }));
  const started: Command[] = [];
  onTestFinished(async () => {
    await Promise.all([proxy.close(), ...started.map((program) => program.kill())]);
    rmSync(folder, { recursive: true, force: true });
  });

  function write(path: string, text: string, mode?: number) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), text, { mode });
  }
  const browser = `#!/bin/sh\nprintf %s "$1" > "${openedUrl}.new" && mv "${openedUrl}.new" "${openedUrl}"\n`;
  for (const name of ["open", "xdg-open"]) write(`bin/${name}`, browser, 0o755);

  const env = {
    HOME: folder,
    PATH: [join(folder, "bin"), process.env.PATH].join(delimiter),
    BROWSER: join(folder, "bin/open"),
    HTTP_PROXY: proxy.url,
    HTTPS_PROXY: proxy.url,
    NO_PROXY: "127.0.0.1,localhost",
    ...variables,
  };

  /** Plays `user` in the browser that `program` opens: approves on Madang's consent page, and returns to the client. */
  async function approveSignIn(program: Command, user: Caller) {
    while (!existsSync(openedUrl)) {
      if (await Promise.race([program.exited.then(() => true), sleep(100, false)])) return;
    }
    let at = new URL(readFileSync(openedUrl, "utf8"));
    rmSync(openedUrl);
    while (at.pathname !== "/connect") {
      const response = await fetch(at, { redirect: "manual" });
      const location = response.headers.get("location");
      if (!location) throw new Error(`${at} answered ${response.status}: ${await response.text()}`);
      at = new URL(location, at);
    }
    const decision = `/gateway/requests/${at.searchParams.get("request")}/decision`;
    await fetch((await expectSuccess(user.post(decision, { decision: "approve" }))).url);
  }

  return {
    write,
    /** Runs a command to its end, and returns what it printed. If it opens the browser, `user` approves there. */
    async run(command: string[], user?: Caller) {
      // Codex and opencode read a prompt from stdin until it ends.
      const program = startCommand(["sh", "-c", 'exec "$@" < /dev/null', "sh", ...command], { cwd: folder, env });
      started.push(program);
      if (user) await approveSignIn(program, user);
      if ((await program.exited) !== 0) throw new Error(`${command.join(" ")} failed:\n${program.log()}`);
      return program;
    },
  };
}
