import { parseJson } from "../../contract/json.ts";

/**
 * Stores JSON values of any size in a Durable Object's storage. Writes made without an `await` between them are one
 * transaction.
 */
export interface JsonStore {
  get<Value>(key: string): Value | undefined;
  has(key: string): boolean;
  put(key: string, value: unknown): void;
  /** Like `put`, for a key that has no value yet. It skips the read that finds an old value's parts, to delete them. */
  add(key: string, value: unknown): void;
  delete(key: string): void;
  /** Lists entries lazily, each with its size in characters. Storage allows only one listing at a time. */
  list<Value>(options: SyncKvListOptions): Iterable<{ key: string; value: Value; size: number }>;
  clear(prefix: string): void;
  /** Once this is set, nothing is stored, so that a late response from a server cannot refill an emptied object. */
  writesDisabled: boolean;
}

/** Longer JSON is split into parts of this length. At two bytes a character, a part is well under the 2 MB limit. */
const PART_CHARACTERS = 500_000;

/** What is stored under a value's own key: its JSON, or the number of parts that it was split into. */
type Head = string | number;

export function openJsonStore(kv: SyncKvStorage): JsonStore {
  const partKey = (key: string, index: number): string => `part:${index}:${key}`;
  const partKeys = (key: string, head: Head | undefined): string[] =>
    Array.from({ length: typeof head === "number" ? head : 0 }, (_, index) => partKey(key, index));
  const jsonOf = (key: string, head: Head): string =>
    typeof head === "string"
      ? head
      : partKeys(key, head)
          .map((part) => kv.get<string>(part))
          .join("");
  const deleteParts = (key: string): void => {
    for (const part of partKeys(key, kv.get<Head>(key))) kv.delete(part);
  };

  const store: JsonStore = {
    writesDisabled: false,
    get(key) {
      const head = kv.get<Head>(key);
      return head === undefined ? undefined : parseJson(jsonOf(key, head));
    },
    has: (key) => kv.get(key) !== undefined,
    put(key, value) {
      if (store.writesDisabled) return;
      deleteParts(key);
      store.add(key, value);
    },
    add(key, value) {
      if (store.writesDisabled) return;
      const json = JSON.stringify(value);
      const head = json.length <= PART_CHARACTERS ? json : Math.ceil(json.length / PART_CHARACTERS);
      for (const [index, part] of partKeys(key, head).entries()) {
        kv.put(part, json.slice(index * PART_CHARACTERS, (index + 1) * PART_CHARACTERS));
      }
      kv.put(key, head);
    },
    delete(key) {
      deleteParts(key);
      kv.delete(key);
    },
    *list(options) {
      for (const [key, head] of kv.list<Head>(options)) {
        const json = jsonOf(key, head);
        yield { key, value: parseJson(json), size: json.length };
      }
    },
    clear(prefix) {
      const keys = Array.from(kv.list<Head>({ prefix }), ([key, head]) => [...partKeys(key, head), key]);
      for (const key of keys.flat()) kv.delete(key);
    },
  };
  return store;
}

/**
 * Lists the values under these prefixes as they are stored, a long one as its head and its parts. They come in the order
 * of their stored keys, from the one after `after`. Putting them into other storage as they are makes a copy.
 */
export function* listStoredForm(
  kv: SyncKvStorage,
  prefixes: string[],
  after: string | null,
): Iterable<{ key: string; value: Head }> {
  for (const prefix of [...prefixes, "part:"].sort()) {
    const isUnderWay = after?.startsWith(prefix);
    if (after !== null && after > prefix && !isUnderWay) continue;
    for (const [key, head] of kv.list<Head>({ prefix, ...(after !== null && isUnderWay && { startAfter: after }) })) {
      const valueKey = key.replace(/^part:\d+:/, "");
      if (prefixes.some((wanted) => valueKey.startsWith(wanted))) yield { key, value: head };
    }
  }
}

/** Pads a number for use in a key, so that keys sort in numeric order. */
export function sortableKey(number: number): string {
  return String(number).padStart(10, "0");
}
