/** Returns the start of `text`, at most `length` UTF-16 units long and never ending in half a surrogate pair. */
export function truncate(text: string, length: number): string {
  if (text.length <= length) return text;
  const splitsPair = (text.codePointAt(length - 1) ?? 0) > 0xffff;
  // A slice would keep the whole text in memory, so it is copied.
  return structuredClone(text.slice(0, splitsPair ? length - 1 : length));
}

/** Normalizes Unicode form and letter case, for comparing and searching. */
export function foldText(text: string): string {
  return text.normalize("NFKC").toLowerCase();
}
