/** Quotes the name of a table or a column for SQLite. */
export function quoteName(name: string): string {
  return `"${name.replaceAll('"', '""')}"`;
}

export function quoteNames(names: string[]): string {
  return names.map(quoteName).join(", ");
}

/** Makes `?, ?, ?` for so many values. */
export function placeholders(count: number): string {
  return Array(count).fill("?").join(", ");
}
