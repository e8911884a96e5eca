/**
 * A fake KV with the worst consistency that the real one allows, for `replaceBindings`. The first read of a key is
 * cached for ever, whether it was a miss or a value that has since been deleted. A second write to a key fails.
 */
export function laggingKv() {
  const stored = new Map<string, string>();
  const cached = new Map<string, string | null>();
  const written: string[] = [];
  return {
    stored,
    /** While this is true, the first read of any key is a miss, even if the key is stored. */
    missesNewKeys: false,
    /** The key of every write that was tried. */
    written,
    async get(key: string) {
      if (!cached.has(key)) cached.set(key, this.missesNewKeys ? null : (stored.get(key) ?? null));
      return cached.get(key);
    },
    async put(key: string, value: string) {
      const isSecond = written.includes(key);
      written.push(key);
      if (isSecond) throw new Error("KV PUT failed: 429 Too Many Requests");
      stored.set(key, value);
    },
    async delete(key: string) {
      stored.delete(key);
    },
  };
}
