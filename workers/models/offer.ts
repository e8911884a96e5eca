import type { LanguageModelV4FunctionTool } from "@ai-sdk/provider";
import type { JsonObject } from "../contract/common.ts";
import { cut } from "../platform/text.ts";
import { aliasTools } from "./aliases.ts";
import { type AdaptedSchema, adaptSchema } from "./schemas/adapt.ts";
import type { Dialect } from "./schemas/dialects.ts";
import { whyUnusable } from "./schemas/refusals.ts";
import { tokensOf } from "./tokens.ts";
import type { OfferedTool } from "./types.ts";

const DESCRIPTION_CHARACTERS = 10_000;
const NAMES_IN_NOTICE = 10;

export interface ModelTool extends OfferedTool {
  definition: LanguageModelV4FunctionTool;
  renamed: Map<string, string>;
}

export interface Offer {
  /** By alias. */
  tools: Map<string, ModelTool>;
  tokens: number;
  /** For the user: what was left out, and why. */
  notices: string[];
}

interface Room {
  dialect: Dialect;
  maxTools: number;
  tokens: number;
}

interface Copy extends AdaptedSchema {
  dialect: Dialect;
  unusable: string | null;
}

/** A turn offers the same tools at every step. */
const copies = new WeakMap<JsonObject, Copy>();

/** The tools as the model gets them, in the order given, which keeps the provider's prompt cache warm. */
export function offerTools(offered: OfferedTool[], room: Room): Offer {
  const offer: Offer = { tools: new Map(), tokens: 0, notices: [] };
  const leftOut: { label: string; reason: string }[] = [];

  for (const [name, { server, tool }] of aliasTools(offered)) {
    const leaveOut = (reason: string) => leftOut.push({ label: `${server}/${cut(tool.name, 100)}`, reason });
    if (offer.tools.size >= room.maxTools) {
      const most = `This model takes at most ${room.maxTools} tools. Switch off the ones that you do not need.`;
      leaveOut(room.maxTools === 0 ? "This model cannot call tools." : most);
      continue;
    }
    const { schema, renamed, unusable } = copyOf(tool.inputSchema, room.dialect);
    const description = cut(tool.description || tool.title || tool.name, DESCRIPTION_CHARACTERS);
    const definition: LanguageModelV4FunctionTool = { type: "function", name, description, inputSchema: schema };
    const tokens = tokensOf(JSON.stringify(definition));
    if (unusable) leaveOut(unusable);
    else if (offer.tokens + tokens > room.tokens) {
      leaveOut("The model's context window has no room for more tools. Switch off the ones that you do not need.");
    } else {
      offer.tools.set(name, { server, tool, definition, renamed });
      offer.tokens += tokens;
    }
  }

  for (const [reason, group] of Map.groupBy(leftOut, (entry) => entry.reason)) {
    const labels = group.slice(0, NAMES_IN_NOTICE).map(({ label }) => label);
    const more = group.length > labels.length ? ` and ${group.length - labels.length} more` : "";
    offer.notices.push(`Left out ${labels.join(", ")}${more}. ${reason}`);
  }
  return offer;
}

function copyOf(original: JsonObject, dialect: Dialect): Copy {
  const known = copies.get(original);
  if (known?.dialect === dialect) return known;
  const adapted = adaptSchema(original, dialect);
  const copy = { ...adapted, dialect, unusable: whyUnusable(original, adapted.schema) };
  copies.set(original, copy);
  return copy;
}
