import { locale } from "../../../i18n/locale.ts";

export const NO_VALUE = "–";

/** Formats a ratio from 0 to 1. It keeps two decimals, so that one failed check in a month does not read as 100%. */
export function formatPercent(ratio: number): string {
  return ratio.toLocaleString(locale, { style: "percent", maximumFractionDigits: 2 });
}
