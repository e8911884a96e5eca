import { fillUrlVariables, missingVariables } from "../../contract/credentials/url-variables.ts";
import type { CatalogEntry } from "../../contract/market/catalog.ts";
import type { NewServer, ServerRegistration } from "../../contract/market/servers.ts";
import { invalidField } from "../../platform/errors.ts";
import { truncate } from "../../platform/text.ts";
import { findCatalogEntry } from "./entries.ts";

/** Completes a registration from the catalog entry that it names, if any. What the request itself gives comes first. */
export async function completeRegistration(
  env: Env,
  registration: ServerRegistration,
): Promise<NewServer & { source?: "catalog" }> {
  const { catalogId, variables = {}, url, ...given } = registration;
  if (catalogId === undefined) {
    if (url === undefined) throw invalidField("url", "field_required");
    return { ...given, url };
  }
  const entry = await findCatalogEntry(env, catalogId);
  return {
    ...(entry.title && { name: entry.title }),
    ...(entry.description && { description: entry.description }),
    // A `server.json` cannot say that a server takes OAuth, so without a key that is left for the inspection to find.
    ...(entry.auth.type !== "none" && { auth: entry.auth }),
    ...given,
    source: "catalog",
    url: url ?? urlOf(entry, new Map(Object.entries(variables))),
  };
}

function urlOf(entry: CatalogEntry, values: Map<string, string>): string {
  const unknown = [...values.keys()].find((name) => !entry.variables.some((variable) => variable.name === name));
  if (unknown !== undefined) throw invalidField("variables", "url_variable_unknown", { name: truncate(unknown, 100) });
  const missing = missingVariables(entry, values);
  if (missing.length > 0) throw invalidField("variables", "url_variable_missing", { names: missing.join(", ") });
  return fillUrlVariables(entry, values);
}
