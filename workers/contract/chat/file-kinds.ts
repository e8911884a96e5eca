// The composer refuses a file by the same rule as the Worker. The web app imports this at run time, so it must not load zod.

/** What a file is, as far as that can be told without parsing a PDF. */
export type FileKind =
  | { kind: "text"; text: string }
  | { kind: "pdf" }
  | { kind: "refused"; reason: "file_empty" | "file_not_utf8" | "file_has_nul" | "file_kind_unsupported" };

/** Types that are never text. Video is not among them, since browsers take TypeScript's `.ts` for it. */
const BINARY_TYPE = /^(audio\/|font\/|image\/(?!svg)|application\/.*(zip|msword|officedocument|opendocument|hwp))/i;
const TEXT_NAME = /\.(txt|md|csv|tsv|json|log|xml|ya?ml|sql)$/i;

/** Reads UTF-8, without a byte order mark and with `\n` ending each line. Returns undefined for any other bytes. */
export function decodeText(bytes: Uint8Array): string | undefined {
  try {
    return new TextDecoder("utf-8", { fatal: true, ignoreBOM: false }).decode(bytes).replace(/\r\n?/g, "\n");
  } catch {
    return undefined;
  }
}

export function kindOfFile({ name, mimeType }: { name: string; mimeType: string }, bytes: Uint8Array): FileKind {
  if (bytes.length === 0) return { kind: "refused", reason: "file_empty" };
  const startsAsPdf = String.fromCharCode(...bytes.subarray(0, 5)) === "%PDF-";
  if (startsAsPdf || /^application\/pdf/i.test(mimeType) || /\.pdf$/i.test(name)) return { kind: "pdf" };
  const isMeantAsText = mimeType.startsWith("text/") || TEXT_NAME.test(name);
  const hasNul = bytes.includes(0);
  if (!isMeantAsText && (hasNul || BINARY_TYPE.test(mimeType)))
    return { kind: "refused", reason: "file_kind_unsupported" };
  const text = decodeText(bytes);
  if (text === undefined) return { kind: "refused", reason: "file_not_utf8" };
  return hasNul ? { kind: "refused", reason: "file_has_nul" } : { kind: "text", text };
}
