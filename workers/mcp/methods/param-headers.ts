import type { JsonObject } from "../../contract/common.ts";
import { isJsonObject } from "../../contract/json.ts";
import { type Explanation, explain } from "../../contract/reasons/explain.ts";

/** Since 2026-07-28, a schema may ask with this keyword that an argument be repeated in a header. */
const KEYWORD = "x-mcp-header";
const SCHEMA_MAPS = new Set(["properties", "patternProperties", "dependentSchemas", "$defs", "definitions"]);
const DATA_KEYWORDS = new Set(["const", "default", "enum", "examples"]);

interface HeaderDeclaration {
  name: unknown;
  type: unknown;
  /** The path of the argument, or null when it is nested under any keyword other than `properties`. */
  path: string[] | null;
}

export function findHeaderDeclarations(schema: unknown, path: string[] | null = []): HeaderDeclaration[] {
  if (Array.isArray(schema)) return schema.flatMap((branch) => findHeaderDeclarations(branch, null));
  if (!isJsonObject(schema)) return [];
  return Object.entries(schema).flatMap(([keyword, value]): HeaderDeclaration[] => {
    if (keyword === KEYWORD) return [{ name: value, type: schema.type, path }];
    if (DATA_KEYWORDS.has(keyword)) return [];
    if (!SCHEMA_MAPS.has(keyword) || !isJsonObject(value)) return findHeaderDeclarations(value, null);
    return Object.entries(value).flatMap(([key, child]) =>
      findHeaderDeclarations(child, path && keyword === "properties" ? [...path, key] : null),
    );
  });
}

/** Returns why the specification forbids calling a tool with this schema, if it does. The SDK only logs its reason. */
export function paramHeaderFault(inputSchema: JsonObject): (Explanation & { hint: string }) | undefined {
  const seen = new Set<string>();
  for (const { name, type, path } of findHeaderDeclarations(inputSchema)) {
    if (!path?.length) return explain("param_header_misplaced");
    const where = { path: path.join(".") };
    if (typeof name !== "string" || !/^[!#$%&'*+.^_`|~\w-]+$/.test(name)) return explain("param_header_illegal", where);
    if (type !== "string" && type !== "integer" && type !== "boolean") {
      return explain("param_header_wrong_type", where);
    }
    if (seen.has(name.toLowerCase())) return explain("param_header_repeated", where);
    seen.add(name.toLowerCase());
  }
  return undefined;
}
