import { locale } from "../../../i18n/locale.ts";

export const NO_VALUE = "–";

/** Formats a ratio from 0 to 1. It keeps two decimals, so that one failed check in a month does not read as 100%. */
export function formatPercent(ratio: number): string {
  return ratio.toLocaleString(locale, { style: "percent", maximumFractionDigits: 2 });
}

export function formatBytes(bytes: number): string {
  if (bytes < 1024) return `${bytes} B`;
  return bytes < 1024 ** 2 ? `${(bytes / 1024).toFixed(1)} KB` : `${(bytes / 1024 ** 2).toFixed(1)} MB`;
}
