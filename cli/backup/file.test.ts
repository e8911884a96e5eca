import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { scratchFolder } from "../../test/support/scratch.ts";
import { createBackupFile, openBackupFile } from "./file.ts";

const FRAMES = [
  { type: "start", createdAt: "2026-12-31T00:00:00.000Z", migrations: [], tables: { notes: ["text"] } },
  { type: "rows", table: "notes", rows: [[1, "날씨\0"]], deleted: [2] },
  { type: "objects", objects: [{ store: "DIALOGUE", name: "a", entries: [{ key: "b", value: "half \ud83d" }] }] },
  { type: "end", sequences: {} },
];

async function write(path = join(scratchFolder(), "madang.backup")) {
  const file = await createBackupFile(path, "secret");
  const ends = [file.size];
  for (const frame of FRAMES) {
    await file.write(frame);
    ends.push(file.size);
  }
  await file.finish();
  return { path, bytes: readFileSync(path), ends };
}

async function read(path, bytes?, secrets = ["secret"]) {
  const changed = bytes && `${path}.${crypto.randomUUID()}`;
  if (changed) writeFileSync(changed, bytes);
  const file = await openBackupFile(changed ?? path, secrets);
  return Array.fromAsync(file.frames(), ([frame]) => frame).finally(file.close);
}

test("a file gives back its frames, under its secret or a previous one", async () => {
  const { path } = await write();
  expect(await read(path)).toEqual(FRAMES);
  expect(await read(path, undefined, ["newer", "secret"])).toEqual(FRAMES);
  await expect(read(path, undefined, ["other"])).rejects.toThrow("under another MADANG_SECRET");
});

test("a file that is cut off anywhere is refused as cut off", async () => {
  const { path, bytes } = await write();
  for (let length = 1; length < bytes.length; length++) {
    await expect(read(path, bytes.subarray(0, length)), `${length} bytes`).rejects.toThrow("is cut off");
  }
});

test("a file with any byte changed is refused as altered", async () => {
  const { path, bytes } = await write();
  for (let at = 0; at < bytes.length; at++) {
    await expect(read(path, bytes.with(at, bytes[at] ^ 1)), `byte ${at}`).rejects.toThrow("altered");
  }
});

test("frames cannot be dropped, swapped, added or taken from another file", async () => {
  const [own, other] = [await write(), await write()];
  const frame = (index, { bytes, ends } = own) => bytes.subarray(ends[index], ends[index + 1]);
  const header = own.bytes.subarray(0, own.ends[0]);
  for (const frames of [
    [0, 2, 3].map((index) => frame(index)),
    [0, 2, 1, 3].map((index) => frame(index)),
    [0, 1, 2, 3, 3].map((index) => frame(index)),
    [frame(0), frame(1, other), frame(2), frame(3)],
  ]) {
    await expect(read(own.path, Buffer.concat([header, ...frames]))).rejects.toThrow("altered");
  }
});

test.each([
  ["", "is empty"],
  ["create table users (id text);", "is not a Madang backup"],
  [`madang-backup 2\n${"x".repeat(200)}`, "has format 2"],
])("the file %j is refused: %s", async (text, cause) => {
  await expect(read(join(scratchFolder(), "file"), Buffer.from(text))).rejects.toThrow(cause);
});

test("an earlier backup stays until the new one is whole, and no other file is replaced", async () => {
  const folder = scratchFolder();
  const { path, bytes } = await write(join(folder, "madang.backup"));
  const failed = await createBackupFile(path, "secret");
  await failed.write(FRAMES[0]);
  await failed.discard();
  expect([readdirSync(folder), readFileSync(path)]).toEqual([["madang.backup"], bytes]);
  expect((await write(path)).bytes).not.toEqual(bytes);

  writeFileSync(join(folder, "notes.txt"), "mine");
  mkdirSync(join(folder, "backups"));
  for (const name of ["notes.txt", "backups"]) {
    await expect(write(join(folder, name))).rejects.toThrow("is not a Madang backup");
  }
  await expect(write(join(folder, "missing/madang.backup"))).rejects.toThrow("cannot be written");
});
