/** JSON values of any size in an object's storage. Writes made without an `await` between them are one transaction. */
export interface Shelf {
  get<Value>(key: string): Value | undefined;
  put(key: string, value: unknown): void;
  delete(key: string): void;
  /** Lazy, with each value's size in characters. Storage allows one listing at a time. */
  list<Value>(options: SyncKvListOptions): Iterable<{ key: string; value: Value; size: number }>;
  clear(prefix: string): void;
  /** Once set, writes are ignored, so that a late answer from a server cannot refill an emptied object. */
  sealed: boolean;
}

/** At two bytes a character, well inside the 2 MB of a stored value. */
const PART_CHARACTERS = 500_000;

/** A value's JSON, or the number of parts that it was split into. */
type Head = string | number;

export function openShelf(kv: SyncKvStorage): Shelf {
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

  const shelf: Shelf = {
    sealed: false,
    get(key) {
      const head = kv.get<Head>(key);
      return head === undefined ? undefined : JSON.parse(jsonOf(key, head));
    },
    put(key, value) {
      if (shelf.sealed) return;
      deleteParts(key);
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
        yield { key, value: JSON.parse(json), size: json.length };
      }
    },
    clear(prefix) {
      for (const key of Array.from(kv.list({ prefix }), ([key]) => key)) shelf.delete(key);
    },
  };
  return shelf;
}

/** A number as part of a key, so that keys sort as their numbers do. */
export function sortable(number: number): string {
  return String(number).padStart(10, "0");
}
