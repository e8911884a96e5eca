import { stripVTControlCharacters } from "node:util";

/** Text that came from a server, without the characters by which it could steer a terminal or hide from its reader. */
export function printable(text: string): string {
  return stripVTControlCharacters(text).replace(/(?![\n\t\u200d])[\p{Cc}\p{Cf}]/gu, "\ufffd");
}

/** So that a server's text cannot pass for a line of the command's own. */
export function oneLine(text: string): string {
  return printable(text.replace(/\s+/g, " "));
}

export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}
