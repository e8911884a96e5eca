// Madang writes some texts into listings: those of its samples, and descriptions of keys. They are stored and hashed
// once for all readers, so they are put into the reader's language only where they are shown.
import type { ServerSummary } from "../../workers/contract/market/servers.ts";
import { locale } from "../i18n/locale.ts";

export function isInUserLanguage(text: string): boolean {
  return /[가-힣]/.test(text) === (locale === "ko");
}

/** A sample says each thing in both languages, and this keeps the user's. Another server's text is left whole. */
export function descriptionOf({ sample }: Pick<ServerSummary, "sample">, text = ""): string {
  return (
    (sample &&
      text
        .split(/(?<=\.) /)
        .filter(isInUserLanguage)
        .join(" ")) ||
    text
  );
}

/** Returns a listing's description as plain text. One that was taken from instructions may open with a Markdown heading. */
export function summaryOf(server: Pick<ServerSummary, "sample" | "description">): string {
  return descriptionOf(server, server.description).replace(/^#{1,6} /, "");
}

export function startersOf({ sample, starters }: Pick<ServerSummary, "sample" | "starters">): string[] {
  return [...new Set(sample ? starters.filter(isInUserLanguage) : starters)];
}

/** The descriptions that an inspection, an import and the weather sample give a key, each with its Korean. */
const KEY_DESCRIPTIONS: [english: RegExp, korean: string][] = [
  [/^Your key$/, "내 키"],
  [/^Bearer <your key>$/, "Bearer <내 키>"],
  [/^Basic <base64 of user:password>$/, "Basic <사용자:비밀번호의 base64>"],
  [/Starts with "(\w+)" and a space$/, '"$1" 뒤에 한 칸을 띄고 키를 입력합니다'],
  [/^The demo key is (\S+)$/, "체험용 키: $1"],
];

export function localizeKeyDescription(description = ""): string {
  if (locale !== "ko") return description;
  return KEY_DESCRIPTIONS.reduce((text, [english, korean]) => text.replace(english, korean), description);
}

/** The Korean for each sample's name, by its slug and that name. */
const SAMPLE_NAMES = new Map([
  ["animations Animations", "애니메이션"],
  ["calculator Calculator", "계산기"],
  ["weather Weather", "날씨"],
]);

/** Returns a server's name to show. A sample's keeps its English beside the Korean, since calls show it by its slug. */
export function serverNameOf(slug: string, name: string): string {
  const korean = locale === "ko" && SAMPLE_NAMES.get(`${slug} ${name}`);
  return korean ? `${korean} (${name})` : name;
}
