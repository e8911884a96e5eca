import { rmSync } from "node:fs";
import { onTestFinished } from "vitest";
import { tempFolder } from "./command.ts";

/** Makes an empty folder that is removed when the current test ends. */
export function scratchFolder() {
  const folder = tempFolder();
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}
