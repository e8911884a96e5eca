import { userStorageKey } from "../../api/session.ts";
import { readStored, writeStored } from "../../storage.ts";

// A dialogue is created with its first message, so until then its instructions are kept in the browser.

/** `reused` are those that every new dialogue starts with. `next` are for the next dialogue alone, and may be empty. */
const storageKey = (kind: "reused" | "next"): string => userStorageKey("instructions", kind);

export function reusedInstructions(): string {
  return readStored(storageKey("reused")) ?? "";
}

export function setReusedInstructions(text: string): void {
  writeStored(storageKey("reused"), text);
}

/** The instructions that a dialogue would get if it were created now. */
export function nextInstructions(): string {
  return JSON.parse(readStored(storageKey("next")) ?? "null") ?? reusedInstructions();
}

/** With undefined, the next dialogue gets the reused instructions again. */
export function setNextInstructions(text: string | undefined): void {
  writeStored(storageKey("next"), text === undefined ? "" : JSON.stringify(text));
}
