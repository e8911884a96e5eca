import { descriptionFrom } from "../../contract/market/description.ts";
import type { ServerInfo } from "../../contract/market/inspections.ts";
import { NewServer, type Snapshot } from "../../contract/market/servers.ts";
import { foldText, truncate } from "../../platform/text.ts";

const MAX_SLUG_LENGTH = 24;

// The Revised Romanization of each part of a Hangul syllable, in the order of Unicode's jamo.
const INITIALS = "g,kk,n,d,tt,r,m,b,pp,s,ss,,j,jj,ch,k,t,p,h".split(",");
const VOWELS = "a,ae,ya,yae,eo,e,yeo,ye,o,wa,wae,oe,yo,u,wo,we,wi,yu,eu,ui,i".split(",");
const FINALS = "k,k,k,n,n,n,t,l,k,m,l,l,l,p,l,m,p,p,t,t,ng,t,t,k,t,p,t".split(",");

function romanize(jamo: string): string {
  const code = jamo.charCodeAt(0);
  return INITIALS[code - 0x1100] ?? VOWELS[code - 0x1161] ?? FINALS[code - 0x11a8] ?? "";
}

function truncateSlug(slug: string, length: number): string {
  return slug.slice(0, length).replace(/-+$/, "");
}

/** Spells as much of a name as it can in a slug's alphabet: "날씨 Café" gives `nalssi-cafe`. The result may be empty. */
export function slugify(name: string): string {
  const letters = foldText(name)
    .normalize("NFD")
    .replace(/[\u1100-\u11ff]/g, romanize)
    .replace(/\p{M}|['’]/gu, "");
  return truncateSlug(letters.match(/[a-z0-9]+/g)?.join("-") ?? "", MAX_SLUG_LENGTH);
}

/** Returns the slugs to try, in order. The last has a random suffix, so that a common name needs no long search. */
export function slugCandidates(names: string[]): string[] {
  const base = names.map(slugify).find((slug) => slug.length >= 2) ?? "server";
  const suffixes = ["2", "3", "4", crypto.randomUUID().slice(0, 5)];
  return [base, ...suffixes.map((suffix) => `${truncateSlug(base, MAX_SLUG_LENGTH - suffix.length - 1)}-${suffix}`)];
}

/** Returns the distinctive label of a URL's host: `notion` for mcp.notion.com. An IP address gives the empty string. */
export function siteName(url: string): string {
  const labels = new URL(url).hostname.split(".");
  if (labels.every((label) => /^\d+$|^\[/.test(label))) return "";
  return labels.slice(0, Math.max(1, labels.length - 1)).find((label) => !/^(www|mcp|api)$/.test(label)) ?? "";
}

type DetectedListing = Pick<Snapshot, "name" | "description" | "iconUrl">;

/**
 * Derives a listing's name, description and icon from what a server says about itself. The limits are those that apply
 * to what an owner types.
 */
export function detectListing(url: string, info: ServerInfo | null, instructions: string | null): DetectedListing {
  const name = [info?.title, info?.name].map((text) => text?.replace(/[\s\p{Cc}]+/gu, " ").trim()).find(Boolean);
  const description = info?.description?.trim() || descriptionFrom(instructions);
  const icon = info?.icons?.find(({ src }) => NewServer.shape.iconUrl.safeParse(src).success);
  return {
    name: truncate(name ?? new URL(url).host, 100),
    description: truncate(description, 2000),
    iconUrl: icon?.src ?? null,
  };
}

/**
 * Fills in the listing fields that the owner has not written. This is for a server that said nothing about itself until
 * its owner connected.
 */
export function completeListing(
  url: string,
  listing: DetectedListing,
  info: ServerInfo | null,
  instructions: string | null,
): DetectedListing {
  const detected = detectListing(url, info, instructions);
  return {
    name: listing.name === new URL(url).host ? detected.name : listing.name,
    description: listing.description || detected.description,
    iconUrl: listing.iconUrl ?? detected.iconUrl,
  };
}
