import { isJsonObject, parseJson } from "../../contract/json.ts";

/**
 * Rewrites an event of a provider's stream so that each tool call's arguments, which are an object under `key`, are JSON
 * text. As text they keep their digits through code that reads the event with `JSON.parse`.
 */
export function withArgumentsAsText(event: string, key: string): string {
  return JSON.stringify(parseJson(event), (name, value: unknown) =>
    name === key && isJsonObject(value) ? JSON.stringify(value) : value,
  );
}
