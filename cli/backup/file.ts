import { createHash, randomBytes } from "node:crypto";
import { type FileHandle, open, rename, rm, stat } from "node:fs/promises";
import { deflateRawSync, inflateRawSync } from "node:zlib";
import { z } from "zod";
import { type Cipher, deriveCipher } from "../../workers/contract/backup/cipher.ts";
import {
  BACKUP_FORMAT,
  ObjectRef,
  Schema,
  Sequences,
  StoreEntry,
  TableRows,
} from "../../workers/contract/backup/steps.ts";
import { CliError, rootCauseMessage } from "../errors.ts";

// docs/backup.md describes this format. Every later Madang must read what this file writes.

const Frame = z.discriminatedUnion("type", [
  Schema.extend({ type: z.literal("start"), createdAt: z.string() }),
  TableRows.extend({ type: z.literal("rows") }),
  z.object({ type: z.literal("objects"), objects: z.array(ObjectRef.extend({ entries: z.array(StoreEntry) })) }),
  z.object({ type: z.literal("end"), sequences: Sequences }),
]);
export type Frame = z.infer<typeof Frame>;

const MAGIC = "madang-backup ";
const FIRST_LINE = `${MAGIC}${BACKUP_FORMAT}\n`;
const SALT_BYTES = 32;
/** An empty message, sealed. It opens only with the right secret. */
const KEY_CHECK_BYTES = 28;
const CHECKSUM_BYTES = 32;
const HEADER_BYTES = FIRST_LINE.length + SALT_BYTES + KEY_CHECK_BYTES + CHECKSUM_BYTES;
/** A frame's length, and that with every bit flipped. The two tell an altered length from a file that is cut off. */
const LENGTH_BYTES = 8;
const MAX_FRAME_BYTES = 128 * 2 ** 20;

const checksumOf = (bytes: Uint8Array): Buffer => createHash("sha256").update(bytes).digest();
const cipherOf = (secret: string, salt: Buffer): Promise<Cipher> => deriveCipher(secret, "file", salt.toString("hex"));

export interface BackupWriter {
  write(frame: Frame): Promise<void>;
  /** How many bytes have been written. */
  readonly size: number;
  /** Gives the file its name. Until then, an earlier backup of that name is untouched. */
  finish(): Promise<void>;
  /** Removes the file, unless it has been finished. */
  discard(): Promise<void>;
}

export async function createBackupFile(path: string, secret: string): Promise<BackupWriter> {
  await requireReplaceable(path);
  const partialPath = `${path}.${process.pid}.partial`;
  const failed = (error: unknown): never => {
    throw new CliError(`${path} cannot be written: ${rootCauseMessage(error)}`);
  };
  const file = await open(partialPath, "wx", 0o600).catch(failed);
  const salt = randomBytes(SALT_BYTES);
  const cipher = await cipherOf(secret, salt);
  let [size, frames] = [0, 0];

  async function append(...parts: Uint8Array[]): Promise<void> {
    for (const part of parts) {
      await file.appendFile(part).catch(failed);
      size += part.length;
    }
  }

  const header = Buffer.concat([Buffer.from(FIRST_LINE), salt, await cipher.seal("key", new Uint8Array())]);
  await append(header, checksumOf(header));
  return {
    async write(frame) {
      const compressed = deflateRawSync(JSON.stringify(frame), { level: 1, chunkSize: 2 ** 18 });
      const sealed = await cipher.seal(`frame ${frames++}`, compressed);
      const length = Buffer.alloc(LENGTH_BYTES);
      length.writeInt32BE(sealed.length);
      length.writeInt32BE(~sealed.length, 4);
      await append(length, sealed);
    },
    get size() {
      return size;
    },
    async finish() {
      await file.sync().catch(failed);
      await file.close();
      await rename(partialPath, path).catch(failed);
    },
    async discard() {
      await file.close();
      await rm(partialPath, { force: true });
    },
  };
}

/** A mistyped name must not cost the user a file of another kind. An empty one is what `mktemp` makes. */
async function requireReplaceable(path: string): Promise<void> {
  const existing = await stat(path).catch(() => null);
  if (!existing || (existing.isFile() && existing.size === 0)) return;
  if (existing.isFile()) {
    const file = await openToRead(path);
    const start = await readBytes(file, MAGIC.length).finally(() => file.close());
    if (start.toString() === MAGIC) return;
  }
  throw new CliError(`${path} exists and is not a Madang backup, so it is not replaced. Choose another name.`);
}

export interface BackupReader {
  size: number;
  /** Yields each frame with the count of bytes read so far. It throws at the first fault, which may be at the very end. */
  frames(): AsyncGenerator<[Frame, number]>;
  close(): Promise<void>;
}

/** Opens a backup that was made under one of `secrets`. */
export async function openBackupFile(path: string, secrets: string[]): Promise<BackupReader> {
  const file = await openToRead(path);
  try {
    const cipher = await readHeader(path, file, secrets);
    return { size: (await file.stat()).size, frames: () => readFrames(path, file, cipher), close: () => file.close() };
  } catch (error) {
    await file.close();
    throw error;
  }
}

async function readHeader(path: string, file: FileHandle, secrets: string[]): Promise<Cipher> {
  const header = await readBytes(file, HEADER_BYTES).catch((error: unknown) => {
    throw new CliError(`${path} cannot be read: ${rootCauseMessage(error)}`);
  });
  const text = header.toString("latin1");
  if (header.length === 0) throw new CliError(`${path} is empty, so it is not a Madang backup.`);
  if (header.length < HEADER_BYTES && FIRST_LINE.startsWith(text.slice(0, FIRST_LINE.length))) throw cutOff(path);
  const [, format] = /^madang-backup (\d+)\r?\n/.exec(text) ?? [];
  if (!format) throw new CliError(`${path} is not a Madang backup, or its first bytes have been altered.`);

  const [signed, checksum] = [header.subarray(0, -CHECKSUM_BYTES), header.subarray(-CHECKSUM_BYTES)];
  if (Number(format) > BACKUP_FORMAT) {
    throw new CliError(`${path} has format ${format}, and this command reads ${BACKUP_FORMAT}. Use a newer madang.`);
  }
  if (!checksumOf(signed).equals(checksum)) throw altered(path, 0);
  const salt = signed.subarray(FIRST_LINE.length, -KEY_CHECK_BYTES);
  for (const secret of secrets) {
    const cipher = await cipherOf(secret, salt);
    if (await cipher.open("key", signed.subarray(-KEY_CHECK_BYTES))) return cipher;
  }
  throw new CliError(`${path} was encrypted under another MADANG_SECRET. Set the one that its Madang had at the time.`);
}

async function* readFrames(path: string, file: FileHandle, cipher: Cipher): AsyncGenerator<[Frame, number]> {
  let offset = HEADER_BYTES;
  for (let number = 0; ; number++) {
    const prefix = await readBytes(file, LENGTH_BYTES);
    if (prefix.length < LENGTH_BYTES) throw cutOff(path);
    const length = prefix.readInt32BE();
    if (length !== ~prefix.readInt32BE(4) || length < 0 || length > MAX_FRAME_BYTES) throw altered(path, offset);
    const sealed = await readBytes(file, length);
    if (sealed.length < length) throw cutOff(path);
    const compressed = await cipher.open(`frame ${number}`, sealed);
    if (!compressed) throw altered(path, offset);
    const frame = Frame.parse(JSON.parse(String(inflateRawSync(compressed, { chunkSize: 2 ** 18 }))));
    offset += LENGTH_BYTES + length;
    if (frame.type === "end" && (await readBytes(file, 1)).length > 0) throw altered(path, offset);
    yield [frame, offset];
    if (frame.type === "end") return;
  }
}

function openToRead(path: string): Promise<FileHandle> {
  return open(path).catch((error: unknown) => {
    throw new CliError(`${path} cannot be read: ${rootCauseMessage(error)}`);
  });
}

/** Reads the next bytes. It gives fewer only at the end of the file. */
async function readBytes(file: FileHandle, length: number): Promise<Buffer<ArrayBuffer>> {
  const buffer = Buffer.alloc(length);
  let filled = 0;
  while (filled < length) {
    const { bytesRead } = await file.read(buffer, filled, length - filled, null);
    if (bytesRead === 0) break;
    filled += bytesRead;
  }
  return buffer.subarray(0, filled);
}

function cutOff(path: string): CliError {
  return new CliError(`${path} is cut off: its end is missing. Copy it again, or use another backup.`);
}

function altered(path: string, offset: number): CliError {
  return new CliError(`${path} is damaged or has been altered, at or after byte ${offset}. Use another copy.`);
}
