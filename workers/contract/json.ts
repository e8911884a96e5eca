// The web app imports this file at run time, so it must not load zod.
import type { JsonObject } from "./common.ts";

export function isJsonObject(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}
