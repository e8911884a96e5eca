// URI templates (RFC 6570), for variables whose values are texts.

const EXPRESSION = /\{([+#./;?&]?)([^{}]+)\}/g;

/** For each operator, what comes before its first value and between two. A `named` value is written as `name=value`. */
const OPERATORS: Record<string, { first: string; separator: string; named?: true; keepsReserved?: true }> = {
  "+": { first: "", separator: ",", keepsReserved: true },
  "#": { first: "#", separator: ",", keepsReserved: true },
  ".": { first: ".", separator: "." },
  "/": { first: "/", separator: "/" },
  ";": { first: ";", separator: ";", named: true },
  "?": { first: "?", separator: "&", named: true },
  "&": { first: "&", separator: "&", named: true },
};

function parseVariables(list: string): { name: string; length: number | undefined; isExploded: boolean }[] {
  return list.split(",").map((spec) => {
    const [name = "", length] = spec.replace("*", "").trim().split(":");
    return { name, length: Number(length) || undefined, isExploded: spec.includes("*") };
  });
}

/** Lists a template's variables, each once. One that leaves nothing behind when it is empty is not required. */
export function variablesOf(template: string): { name: string; required: boolean }[] {
  const found = [...template.matchAll(EXPRESSION)].flatMap(([, operator = "", list = ""]) =>
    parseVariables(list).map(({ name }) => ({ name, required: !OPERATORS[operator]?.first })),
  );
  return [...Map.groupBy(found, ({ name }) => name)].map(([name, uses]) => ({
    name,
    required: uses.some(({ required }) => required),
  }));
}

export function expandTemplate(template: string, values: Record<string, string>): string {
  const given = new Map(Object.entries(values));
  return template.replace(EXPRESSION, (_, operator: string, list: string) => {
    const { first = "", separator = ",", named, keepsReserved } = OPERATORS[operator] ?? {};
    const expanded = parseVariables(list).flatMap(({ name, length, isExploded }) => {
      const value = [...(given.get(name) ?? "")].slice(0, length).join("").toWellFormed();
      if (!value) return [];
      if (keepsReserved) return encodeURI(value).replace(/%25([\da-f]{2})/gi, "%$1");
      // A server that writes `{path*}` or `{/path*}` means a path of several segments.
      const encoded =
        isExploded && !named ? value.split("/").map(encodeURIComponent).join("/") : encodeURIComponent(value);
      return named ? `${name}=${encoded}` : encoded;
    });
    return expanded.length > 0 ? first + expanded.join(separator) : "";
  });
}
