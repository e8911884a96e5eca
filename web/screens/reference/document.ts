import type { Role } from "../../../workers/contract/accounts.ts";
import type { JsonObject } from "../../../workers/contract/common.ts";
import { localize } from "../../i18n/locale.ts";
import { KOREAN_SUMMARIES } from "./summaries.ts";

/** An OpenAPI `content` map, from media type to schema. */
export type MediaTypeMap = Record<string, { schema: JsonObject }>;

interface OpenApiOperation {
  summary: string;
  tags: string[];
  "x-access": Role | "public";
  parameters?: { name: string; in: string; required?: boolean; description?: string; schema: JsonObject }[];
  requestBody?: { content: MediaTypeMap };
  responses: Record<string, { content?: MediaTypeMap }>;
}

/** The subset of OpenAPI that Madang's own document uses. */
export interface OpenApiDocument {
  servers: { url: string }[];
  paths: Record<string, Record<string, OpenApiOperation>>;
  components: { schemas: Record<string, JsonObject> };
}

export interface ApiOperation extends OpenApiOperation {
  method: string;
  path: string;
}

export function listOperations({ paths }: OpenApiDocument): ApiOperation[] {
  return Object.entries(paths).flatMap(([path, entries]) =>
    Object.entries(entries).map(([name, entry]) => {
      const method = name.toUpperCase();
      const summary = localize(entry.summary, KOREAN_SUMMARIES[`${method} ${path}`] ?? entry.summary);
      return { ...entry, summary, method, path };
    }),
  );
}

/** Returns an operation's query parameters as the schema of one object. */
export function querySchemaOf({ parameters = [] }: ApiOperation): JsonObject | undefined {
  const queryParameters = parameters.filter((parameter) => parameter.in === "query");
  if (queryParameters.length === 0) return undefined;
  return {
    properties: Object.fromEntries(
      queryParameters.map(({ name, description, schema }) => [name, { description, ...schema }]),
    ),
    required: queryParameters.filter(({ required }) => required).map(({ name }) => name),
  };
}

export function buildCurlCommand(operation: ApiOperation, { servers }: OpenApiDocument): string {
  const { method, path, requestBody } = operation;
  const url = `${servers[0]?.url}${path.replace(/\{(\w+)\}/g, (_, name: string) => `$${name.toUpperCase()}`)}`;
  const json = requestBody && "application/json" in requestBody.content;
  const lines = [
    `curl ${method === "GET" ? "" : `-X ${method} `}"${url}"`,
    operation["x-access"] !== "public" && '-H "Authorization: Bearer $MADANG_TOKEN"',
    requestBody && (json ? "--json @body.json" : "--data-binary @file"),
  ];
  return lines.filter(Boolean).join(" \\\n  ");
}
