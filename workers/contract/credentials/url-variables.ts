// The web app imports this file at run time, so it must not load zod.
import type { CatalogServer } from "../market/catalog.ts";

/** Matches a variable of a `server.json` URL, such as `{tenant}`, and captures its name. */
export const URL_VARIABLE = /\{([^{}]+)\}/g;

type UrlTemplate = Pick<CatalogServer, "url" | "variables">;
type Values = ReadonlyMap<string, string>;

function valueOfVariable({ variables }: UrlTemplate, values: Values, name: string): string | undefined {
  return values.get(name)?.trim() || variables.find((variable) => variable.name === name)?.default;
}

/** Names the variables that have neither a value nor a default. */
export function missingVariables(template: UrlTemplate, values: Values): string[] {
  return template.variables.map(({ name }) => name).filter((name) => !valueOfVariable(template, values, name));
}

/** Fills in a catalog entry's URL. A variable without a value stays as it is, and no value can start a query. */
export function fillUrlVariables(template: UrlTemplate, values: Values): string {
  return template.url.replace(
    URL_VARIABLE,
    (variable, name: string) =>
      valueOfVariable(template, values, name)?.replace(/[?#]/g, encodeURIComponent) ?? variable,
  );
}
