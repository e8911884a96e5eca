import { globSync, readFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { parseSync, Visitor } from "vite";
import { expect, test } from "vitest";
import { ROOT } from "./support/command.ts";

/** A part of the Worker imports only from itself and from the rows above its own, and never another's tables. */
const ROWS = [
  ["contract"],
  ["platform"],
  ["access"],
  ["api"],
  ["samples", "link"],
  ["mcp", "models"],
  ["audit"],
  ["accounts"],
  ["quotas"],
  ["registry"],
  ["bindings"],
  ["host"],
  ["gateway", "evals", "activity"],
  ["flows", "backup"],
  ["index.ts", "env.d.ts", "vite.config.ts"],
];

const rowOf = (path) => ROWS.findIndex((row) => row.includes(path.split("/")[1]));

function mayImport({ from, to, typeOnly }) {
  const [[fromTop, fromPart], [toTop, toPart]] = [from.split("/"), to.split("/")];
  if (fromTop !== "workers") return toTop === fromTop || (toTop === "workers" && (toPart === "contract" || typeOnly));
  if (toTop !== "workers") return false;
  return toPart === fromPart || (rowOf(to) < rowOf(from) && basename(to) !== "tables.ts");
}

/** The project's own files that a source file imports, re-exports or loads lazily. */
function importsOf(from, source = readFileSync(join(ROOT, from), "utf8")) {
  const { program, module } = parseSync(from, source);
  const declared = program.body
    .filter((node) => node.source)
    .map((node) => [node.source.value, (node.importKind ?? node.exportKind) === "type"]);
  const lazy = module.dynamicImports.map(({ moduleRequest: { start, end } }) => [
    source.slice(start + 1, end - 1),
    false,
  ]);
  const inTypes = [];
  new Visitor({ TSImportType: (node) => inTypes.push([node.source.value, true]) }).visit(program);
  return [...declared, ...lazy, ...inTypes]
    .filter(([specifier]) => specifier.startsWith("."))
    .map(([specifier, typeOnly]) => ({ from, to: join(dirname(from), specifier), typeOnly }));
}

const sources = globSync("{workers,web,cli}/**/*.{ts,tsx,js}", { cwd: ROOT }).filter(
  (path) => !path.includes(".test."),
);

const imports = sources.flatMap((path) => importsOf(path));

test("every part of the Worker has a row", () => {
  expect(sources.filter((path) => path.startsWith("workers/") && rowOf(path) < 0)).toEqual([]);
});

test("imports point one way, and each part keeps its tables to itself", () => {
  expect(imports).toContainEqual({ from: "workers/index.ts", to: "workers/platform/errors.ts", typeOnly: false });
  expect(imports.filter((found) => !mayImport(found)).map(({ from, to }) => `${from} imports ${to}`)).toEqual([]);
});

test("a server enters or leaves the market only by a transition, or with its owner's account", () => {
  const importers = imports.filter(({ to }) => to.endsWith("/publication.ts") && to.startsWith("workers/"));
  expect(importers.map(({ from }) => basename(from)).sort()).toEqual(["own-servers.ts", "transitions.ts"]);
});

test.each([
  ["workers/mcp/a.ts", 'import type { A } from "../registry/a.ts";'],
  ["workers/mcp/a.ts", 'export * from "../models/a.ts";'],
  ["workers/evals/a.ts", 'import { servers } from "../registry/tables.ts";'],
  ["workers/host/a.ts", 'const 글 = await import("../../test/a.ts");'],
  ["web/a.tsx", 'import { type A } from "../workers/host/a.ts";'],
  ["cli/a.ts", 'await import("../workers/platform/a.ts");'],
])("%s may not say %s", (path, source) => {
  expect(importsOf(path, source).map(mayImport)).toEqual([false]);
});

/** Returns import circles as `a → b → a`: at least one from each group of files that import each other. */
function circlesIn(imports) {
  const importsByFile = Map.groupBy(imports, ({ from }) => from);
  const visited = new Set();
  function visit(file, trail) {
    if (trail.includes(file)) return [[...trail.slice(trail.indexOf(file)), file].join(" → ")];
    if (visited.has(file)) return [];
    visited.add(file);
    return (importsByFile.get(file) ?? []).flatMap(({ to }) => visit(to, [...trail, file]));
  }
  return [...importsByFile.keys()].flatMap((file) => visit(file, []));
}

test("no file imports itself through others", () => {
  expect(circlesIn(sources.flatMap((path) => importsOf(path)))).toEqual([]);
});

test("a circle may run through a type import, a lazy import and a re-export", () => {
  const imports = [
    ...importsOf("web/main.ts", 'import "./a.ts"; import "./b.ts";'),
    ...importsOf("web/a.ts", 'import type { B } from "./b.ts";'),
    ...importsOf("web/b.ts", 'await import("./c.ts");'),
    ...importsOf("web/c.ts", 'export * from "./d.ts";'),
    ...importsOf("web/d.ts", 'type D = import("./a.ts").A;'),
  ];
  expect(circlesIn(imports)).toEqual(["web/a.ts → web/b.ts → web/c.ts → web/d.ts → web/a.ts"]);
});
