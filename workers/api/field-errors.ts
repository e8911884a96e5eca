import type { OutputUnit } from "@cfworker/json-schema";
import type { z } from "zod";
import type { JsonObject } from "../contract/common.ts";
import type { FieldError } from "../contract/errors.ts";
import { isJsonNumber, isJsonObject } from "../contract/json.ts";
import { isRoundedAsDouble, toDouble } from "../contract/numbers.ts";
import { type Explanation, explain, isReason, word } from "../contract/reasons/explain.ts";
import { truncate } from "../platform/text.ts";

const MAX_LIST_CHARACTERS = 300;

/** Words what zod found wrong with a request's field. The issue must have been reported with its input. */
export function toFieldError(issue: z.core.$ZodIssue): FieldError {
  return { field: issue.path.join(".") || "body", ...explainIssue(issue) };
}

function explainIssue(issue: z.core.$ZodIssue): Explanation {
  // A schema that has a sentence of its own gives that reason's name as its message, and any values as its `params`.
  if (isReason(issue.message)) {
    const values = issue.code === "custom" ? issue.params : undefined;
    return { reason: issue.message, values, ...word("en", issue.message, values) };
  }
  switch (issue.code) {
    case "invalid_type":
      return issue.input === undefined ? explain("field_required") : explainType(issue.expected);
    case "too_small": {
      const minimum = Number(issue.minimum);
      if (issue.origin === "string")
        return minimum === 1 ? explain("field_required") : explain("too_short", { minimum });
      if (issue.origin === "array") return explain("too_few_items", { minimum });
      return explain(issue.inclusive ? "too_small" : "not_above", { minimum });
    }
    case "too_big": {
      const maximum = Number(issue.maximum);
      if (issue.origin === "string") return explain("too_long", { maximum });
      return explain(issue.origin === "array" ? "too_many_items" : "too_big", { maximum });
    }
    case "invalid_format":
      if (issue.format === "email") return explain("not_an_email");
      if (issue.format === "url") return explain("not_a_url");
      if (issue.format === "datetime") return explain("not_a_time");
      return explain("bad_format", {
        format: issue.pattern && issue.format === "regex" ? issue.pattern : issue.format,
      });
    case "invalid_value":
      return explain("not_one_of", { options: listOf(issue.values) });
    case "invalid_union":
      return "options" in issue ? explain("not_one_of", { options: listOf(issue.options) }) : explain("bad_value");
    case "unrecognized_keys":
      return explain("unknown_fields", { names: listOf(issue.keys) });
    case "invalid_key":
      return issue.issues[0] ? explainIssue(issue.issues[0]) : explain("bad_value");
    default:
      return explain("bad_value");
  }
}

/** Words what the JSON Schema validator found wrong with the `content` of a server's form, whose schema is flat. */
export function toFormFieldError(schema: JsonObject, { keyword, instanceLocation, error }: OutputUnit): FieldError {
  const path = decodeURI(instanceLocation).split("/").slice(1);
  // The validator reports a missing property at its parent, and names it only in its sentence.
  if (keyword === "required") path.push(/"(.*)"/s.exec(error)?.[1] ?? "");
  const property = isJsonObject(schema.properties) && path.length === 1 && schema.properties[path.join()];
  const explanation = explainKeyword(keyword, isJsonObject(property) ? property[keyword] : undefined);
  return { field: ["content", ...path].join("."), ...explanation };
}

function explainKeyword(keyword: string, setting: unknown): Explanation {
  if (keyword === "required") return explain("field_required");
  if (keyword === "enum" && setting) return explain("not_one_of", { options: listOf(setting) });
  if (keyword === "type" && setting) return explainType(listOf(setting));
  if (keyword === "pattern" && setting) return explain("bad_format", { format: listOf(setting) });
  if (!isJsonNumber(setting)) return explain("bad_value");
  const bound = isRoundedAsDouble(setting) ? setting.rawJSON : toDouble(setting);
  if (keyword === "minLength") return explain("too_short", { minimum: bound });
  if (keyword === "maxLength") return explain("too_long", { maximum: bound });
  if (keyword === "minItems") return explain("too_few_items", { minimum: bound });
  if (keyword === "maxItems") return explain("too_many_items", { maximum: bound });
  if (keyword === "minimum") return explain("too_small", { minimum: bound });
  if (keyword === "maximum") return explain("too_big", { maximum: bound });
  if (keyword === "exclusiveMinimum") return explain("not_above", { minimum: bound });
  return explain("bad_value");
}

function explainType(type: string): Explanation {
  if (type === "number") return explain("not_a_number");
  if (type === "int" || type === "integer") return explain("not_an_integer");
  return explain("wrong_type", { type: type === "record" ? "object" : type });
}

function listOf(items: unknown): string {
  const texts = [items].flat().map((item) => (typeof item === "string" ? item : JSON.stringify(item)));
  return truncate(texts.join(", "), MAX_LIST_CHARACTERS);
}
