import { parseJson } from "../../contract/json.ts";

/**
 * Makes a `parseJson` for texts that many requests read. It gives the same text the same value, so whatever is cached
 * by that value outlives the request too. Nobody may change such a value. Past `characters` in all, the texts that were
 * read longest ago are forgotten.
 */
export function createSharingParser<Value>(characters: number): (json: string) => Value {
  const parsed = new Map<string, Value>();
  let size = 0;
  return (json) => {
    if (json.length > characters) return parseJson(json);
    const value: Value = parsed.get(json) ?? parseJson(json);
    if (!parsed.delete(json)) size += json.length;
    parsed.set(json, value);
    for (const oldest of parsed.keys()) {
      if (size <= characters) break;
      parsed.delete(oldest);
      size -= oldest.length;
    }
    return value;
  };
}
