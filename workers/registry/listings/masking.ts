import { findUrlKeys, maskUrl, type ServerAddress } from "../../contract/credentials/url-keys.ts";
import { isJsonObject } from "../../contract/json.ts";
import type { Finding } from "../../contract/market/findings.ts";
import type { Snapshot } from "../../contract/market/servers.ts";
import { createMask, hiddenInUrl, type Mask, maskJson, secretsInUrl } from "../../platform/secrets/mask.ts";

// A stored URL may hold a key: one that the first release stored, or one in the path. The URL is part of a revision's
// hash and of its credentials' scope, so it is never rewritten. It is masked on its way to anyone but the owner.

const TEXT_FIELDS = [
  "name",
  "description",
  "category",
  "tags",
  "starters",
  "iconUrl",
  "instructions",
  "tools",
  "prompts",
  "resourceTemplates",
  "apps",
] as const;

type ListingTexts = Partial<Pick<Snapshot, (typeof TEXT_FIELDS)[number]>> & {
  findings?: Finding[];
  omissions?: Finding[];
};

/** Masks the keys of a revision's URL, there and wherever its texts repeat them. */
export function maskRevision<Revision extends ServerAddress & ListingTexts>(revision: Revision): Revision {
  if (findUrlKeys(revision).length === 0) return revision;
  return { ...maskListing(revision, createMask(hiddenInUrl(revision))), url: maskUrl(revision) };
}

/** Masks the tools that are offered for calling. A segment of the path that may be an id stays, as calls may need it. */
export function maskCallableTools({ url, tools }: Pick<Snapshot, "url" | "tools">): Snapshot["tools"] {
  const secrets = secretsInUrl(url);
  return secrets.length > 0 ? maskListing({ tools }, createMask(secrets)).tools : tools;
}

/**
 * Masks the texts of a listing. The names of its fields are left alone, or an owner could break its shape by choosing
 * one of them as a key.
 */
export function maskListing<Listing extends ListingTexts>(listing: Listing, mask: Mask): Listing {
  const maskValues = (value: unknown): unknown => maskJson(value, mask, (name) => name);
  const masked = TEXT_FIELDS.flatMap((field) => (listing[field] ? [[field, maskValues(listing[field])]] : []));
  function maskFinding(finding: Finding): Finding {
    const values = maskValues(finding.values);
    return {
      ...finding,
      ...(finding.tool !== undefined && { tool: mask(finding.tool) }),
      ...(isJsonObject(values) && { values }),
      message: mask(finding.message),
      hint: mask(finding.hint),
    };
  }
  const { findings, omissions } = listing;
  return {
    ...listing,
    ...Object.fromEntries(masked),
    ...(findings && { findings: findings.map(maskFinding) }),
    ...(omissions && { omissions: omissions.map(maskFinding) }),
  };
}
