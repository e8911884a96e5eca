import { stripVTControlCharacters } from "node:util";

/** Removes from a server's text the characters with which it could control the terminal or hide from its reader. */
export function toPrintable(text: string): string {
  return stripVTControlCharacters(text).replace(/(?![\n\t\u200d])[\p{Cc}\p{Cf}]/gu, "\ufffd");
}

/** Puts a server's text on one printable line, so that it cannot pass for a line of the command's own output. */
export function toPrintableLine(text: string): string {
  return toPrintable(text.replace(/\s+/g, " "));
}

export function formatCount(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}
