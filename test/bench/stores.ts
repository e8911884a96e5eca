import { globSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import type { Product } from "../support/product.ts";

export function d1File(product: Product): string {
  return sqliteFiles(product, "d1/*")[0];
}

export function d1Bytes(product: Product): number {
  return bytesInUse(d1File(product));
}

/** Sums the bytes that the Durable Objects of all dialogues hold. */
export function objectBytes(product: Product): number {
  return sqliteFiles(product, "do/*-Dialogue").reduce((sum, file) => sum + bytesInUse(file), 0);
}

function sqliteFiles({ dataDir }: Product, folder: string): string[] {
  return globSync(join(dataDir, "v3", folder, "*.sqlite")).filter((path) => !path.endsWith("metadata.sqlite"));
}

function bytesInUse(file: string): number {
  const sqlite = new DatabaseSync(file, { readOnly: true });
  const pragma = (name: string) => Number(sqlite.prepare(`pragma ${name}`).get()[name]);
  const bytes = (pragma("page_count") - pragma("freelist_count")) * pragma("page_size");
  sqlite.close();
  return bytes;
}
