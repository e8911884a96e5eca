import { readStored, writeStored } from "../storage.ts";

type Locale = "en" | "ko";

export const LOCALE_KEY = "locale";

function chooseLocale(): Locale {
  const preferences = [readStored(LOCALE_KEY), ...navigator.languages.map((tag) => tag.split("-")[0])];
  return preferences.find((language) => language === "en" || language === "ko") ?? "en";
}

/** The locale is fixed until the page reloads, so that messages are plain constants and need no React context. */
export const locale: Locale = chooseLocale();

export function switchLocale(): void {
  writeStored(LOCALE_KEY, locale === "en" ? "ko" : "en");
  location.reload();
}

/** Picks the English or Korean form of a message. The types reject a missing form, or one with other parameters. */
export function localize(en: string, ko: string): string;
export function localize<Values extends unknown[]>(
  en: (...values: Values) => string,
  ko: NoInfer<(...values: Values) => string>,
): (...values: Values) => string;
export function localize<Message>(en: Message, ko: Message): Message {
  return locale === "ko" ? ko : en;
}
