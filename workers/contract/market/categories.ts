/**
 * Reduces a category's name to what makes it that category. Names that differ only in letter case, Unicode form, spacing
 * or invisible characters have the same key. Keys are stored, so a change here needs them all to be made again.
 */
export function categoryKey(name: string): string {
  const visible = name.normalize("NFKC").replace(/[\s\p{Default_Ignorable_Code_Point}]/gu, "");
  return visible.toUpperCase().toLowerCase().normalize("NFC");
}
