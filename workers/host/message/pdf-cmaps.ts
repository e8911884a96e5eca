/**
 * Supplies the character maps that a Korean, Chinese or Japanese font names and does not embed. PDF.js reads such text
 * through two maps: from the file's codes to glyphs, and from glyphs to Unicode. Where the codes are already Unicode,
 * the two cancel out, so each is given as the identity. Other encodings would need Adobe's tables, and are `missing`.
 */
export function openCMaps(): { missing: string[]; options: object } {
  const missing: string[] = [];
  let codesAreUnicode = false;
  const cMap = (ranges: string): Uint8Array =>
    new TextEncoder().encode(`begincmap 1 begincodespacerange <0000> <ffff> endcodespacerange ${ranges} endcmap`);

  class BinaryDataFactory {
    async fetch({ kind, filename }: { kind: string; filename: string }): Promise<Uint8Array> {
      if (/^Uni\w+-(UCS2|UTF16)-/.test(filename)) {
        codesAreUnicode = true;
        return cMap("1 begincidrange <0000> <ffff> 0 endcidrange");
      }
      if (codesAreUnicode && /^Adobe-\w+-UCS2$/.test(filename)) {
        return cMap("1 beginbfrange <0000> <ffff> <0000> endbfrange");
      }
      if (kind === "cMapUrl") missing.push(filename);
      throw new Error(`${filename} is not bundled.`);
    }
  }
  return { missing, options: { BinaryDataFactory, cMapPacked: false, useWorkerFetch: false } };
}
