import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { readEnvFile } from "./settings.ts";

function read(content) {
  const folder = mkdtempSync(join(tmpdir(), "madang-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  writeFileSync(join(folder, ".dev.vars"), content);
  return { ...readEnvFile(join(folder, ".dev.vars")) };
}

test.each([
  ["a byte order mark", "\ufeffSIGNUP=closed\nOIDC_NAME=마당\n"],
  ["a byte order mark before a comment", "\ufeff# Ours\nSIGNUP=closed\nOIDC_NAME=마당\n"],
  ["Windows line ends", "SIGNUP=closed\r\nOIDC_NAME=마당\r\n"],
  ["carriage returns alone", "# Ours\rSIGNUP=closed\rOIDC_NAME=마당\r"],
  ["no last line end", "SIGNUP=closed\nOIDC_NAME=마당"],
  ["a line of spaces", "SIGNUP=closed\n  \nOIDC_NAME=마당\n"],
  ["an indented comment", "SIGNUP=closed\n  # The button\nOIDC_NAME=마당\n"],
  ["export, spaces and quotes", 'export SIGNUP = closed \n  OIDC_NAME="마당" # The button\n'],
])("a settings file with %s loses no setting", (_, content) => {
  expect(read(content)).toEqual({ SIGNUP: "closed", OIDC_NAME: "마당" });
});

test("a settings file in UTF-16 is refused, and not taken for one without settings", () => {
  expect(() => read(Buffer.from("\ufeffSIGNUP=closed\n", "utf16le"))).toThrow("Save it as UTF-8");
});
