import { z } from "zod";
import { isJsonObject } from "../contract/json.ts";
import { withDoubles } from "../contract/numbers.ts";
import { MAX_FIELD_ERRORS } from "../platform/errors.ts";
import { truncate } from "../platform/text.ts";

const MAX_NAME_CHARACTERS = 100;

/**
 * Lists the first few fields of a body that its schema does not know, as paths such as `auth.headers.0.label`. What the
 * schema leaves open, such as a tool's arguments, has none.
 */
export function findUnknownFields(schema: z.ZodType, body: unknown): string[] {
  const found: string[] = [];
  for (const path of unknownPaths(schema, body, [])) {
    if (found.push(truncate(path.join("."), MAX_NAME_CHARACTERS)) === MAX_FIELD_ERRORS) break;
  }
  return found;
}

function* unknownPaths(schema: z.core.$ZodType, value: unknown, path: string[]): Generator<string[]> {
  if (!Array.isArray(value) && !isJsonObject(value)) return;
  const inner = innerSchemaOf(schema, value);
  if (inner) return yield* unknownPaths(inner, value, path);
  if (!(Array.isArray(value) ? schema instanceof z.ZodArray : isKeyed(schema))) return;
  for (const [key, member] of Object.entries(value)) {
    const memberSchema = memberSchemaOf(schema, key);
    if (memberSchema) yield* unknownPaths(memberSchema, member, [...path, key]);
    else yield [...path, key];
  }
}

/** Returns the schema that a wrapper or a union hands this value to. */
function innerSchemaOf(schema: z.core.$ZodType, value: unknown): z.core.$ZodType | undefined {
  if (schema instanceof z.ZodOptional || schema instanceof z.ZodNullable || schema instanceof z.ZodDefault) {
    return schema.unwrap();
  }
  if (schema instanceof z.ZodPipe) return schema.in;
  if (!(schema instanceof z.ZodUnion)) return undefined;
  const doubles = withDoubles(value);
  return schema.options.find((option) => z.safeParse(option, doubles).success);
}

function isKeyed(schema: z.core.$ZodType): boolean {
  return schema instanceof z.ZodObject || schema instanceof z.ZodRecord;
}

function memberSchemaOf(schema: z.core.$ZodType, key: string): z.core.$ZodType | undefined {
  if (schema instanceof z.ZodArray) return schema.element;
  if (schema instanceof z.ZodRecord) return schema.valueType;
  if (!(schema instanceof z.ZodObject)) return undefined;
  return Object.hasOwn(schema.shape, key) ? schema.shape[key] : schema.def.catchall;
}
