import type { JsonObject } from "../contract/common.ts";
import { isJsonObject } from "../contract/json.ts";
import { truncate } from "../platform/text.ts";
import type { Elicitation, ElicitationAnswer } from "./types.ts";

/** The longest URL or form schema. It keeps a stored elicitation well within the size of a database row. */
const MAX_CHARACTERS = 64_000;

/**
 * Parses the params of `elicitation/create`. Returns null if they cannot be shown to the user, as with a `javascript:`
 * URL.
 */
export function toElicitation(params: unknown): Elicitation | null {
  if (!isJsonObject(params)) return null;
  const message = typeof params.message === "string" ? truncate(params.message, 4000) : "";
  if (params.mode === "url") {
    const url = typeof params.url === "string" && params.url.length <= MAX_CHARACTERS ? URL.parse(params.url) : null;
    return url && /^https?:$/.test(url.protocol) ? { mode: "url", message, url: url.href } : null;
  }
  const schema = isJsonObject(params.requestedSchema) ? params.requestedSchema : { type: "object", properties: {} };
  return JSON.stringify(schema).length <= MAX_CHARACTERS ? { mode: "form", message, schema } : null;
}

/** Returns the default values of a form's fields, or undefined when the elicitation is not a form. */
export function defaultsOf(elicitation: Elicitation): JsonObject | undefined {
  if (elicitation.mode !== "form") return undefined;
  const { properties } = elicitation.schema;
  return Object.fromEntries(
    Object.entries(isJsonObject(properties) ? properties : {}).flatMap(([name, field]) =>
      isJsonObject(field) && field.default !== undefined && field.default !== null ? [[name, field.default]] : [],
    ),
  );
}

/** Fills the fields that the user left out with their defaults. Only an accepted form keeps its content. */
export function withDefaults({ action, content }: ElicitationAnswer, defaults?: JsonObject): ElicitationAnswer {
  return action === "accept" && defaults ? { action, content: { ...defaults, ...content } } : { action };
}
