/**
 * Returns the description of a server that reports none: the first paragraph of its instructions, without headings.
 * It is empty if that paragraph is about the instructions themselves.
 */
export function descriptionFrom(instructions: string | null): string {
  const [paragraph = ""] = (instructions ?? "")
    .replace(/^#{1,6} .*/gm, "")
    .trim()
    .split(/\n\s*\n/, 1);
  return /\bthese instructions\b/i.test(paragraph) ? "" : paragraph.trim();
}
