import { globSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { parseAst } from "vite";
import { expect, test } from "vitest";

const WEB = join(import.meta.dirname, "../..");

const WRITE_ROUTE = /^(POST|PUT|PATCH|DELETE) \//;

/** The hooks inside which a write may stand. A query may use POST to read, as the toolbox's check does. */
const HOOKS = ["useSubmit", "useAutosave", "useQuery"];

/** The components that pass their `action` to `useSubmit`. */
const CONFIRMATIONS = ["ConfirmButton", "ConfirmDialog"];

/** The reference only describes routes, and what an MCP App requests is no press of the user's. */
const NOT_FORMS = ["screens/reference/summaries.ts", "apps/**"];

const DOM_EVENT = /^on(Click|Submit|Change|Input|Key|Blur|Focus|Drop|Paste|Pointer|Mouse|Toggle)/;

/** Yields each node of a syntax tree, followed by its ancestors from the nearest on. Types and imports are skipped. */
function* pathsIn(node, ancestors = []) {
  if (typeof node !== "object" || node === null || /^(TS(.*Type|Type|Interface)|Import)/.test(node.type)) return;
  const path = node.type ? [node, ...ancestors] : ancestors;
  if (node.type) yield path;
  for (const child of Object.values(node)) yield* pathsIn(child, path);
}

/**
 * Names the function that a node calls or hands on, if it does. A file's own function is `<file> name`, the method of
 * a call's result is `().name`, and an export, a prop or what a hook returns has its plain name.
 */
function usedName([node, parent, grandparent], file: string, localNames: Set<string>) {
  const isUse =
    parent?.callee === node ||
    parent?.arguments?.includes(node) ||
    parent?.type === "JSXExpressionContainer" ||
    (grandparent?.type === "ObjectExpression" && parent.value === node) ||
    (parent?.type === "ConditionalExpression" && parent.test !== node);
  if (!isUse) return undefined;
  if (node.type !== "MemberExpression") return localNames.has(node.name) ? `${file} ${node.name}` : node.name;
  // A member that is not called may be a text, as `t.send` is. It counts only as in `send={chat.send}`.
  if (parent.callee !== node && grandparent.name?.name !== node.property.name) return undefined;
  return node.object.type === "CallExpression" ? `().${node.property.name}` : node.property.name;
}

const isLocalDeclaration = ([node, parent, grandparent]) =>
  node.id?.name &&
  ![parent, node.type === "VariableDeclarator" && grandparent].some((each) => each?.type === "ExportNamedDeclaration");

/**
 * Finds what holds a write. That is a submit, or a function or prop that thereby writes too. It is neither when the
 * write is left to a component, an effect or a DOM event.
 */
function holderOf(path, file: string) {
  const isSubmit = (node, index) =>
    HOOKS.includes(node.callee?.name) ||
    (node.name?.name === "action" && CONFIRMATIONS.includes(path[index + 1].name.name));
  if (path.some(isSubmit)) return { isSubmit: true };
  for (const [index, node] of path.entries()) {
    if (node.type === "JSXAttribute") return DOM_EVENT.test(node.name.name) ? {} : { name: node.name.name };
    if (node.type === "Property") {
      const isInHook = path.some(({ id }) => /^use[A-Z]/.test(id?.name));
      const isInProp = path[index + 2]?.type === "JSXExpressionContainer";
      if (isInHook || isInProp) return { name: node.key.name };
      if (node.method) return { name: `().${node.key.name}` };
    }
    const name = path.slice(0, index + 1).some(({ type }) => type.includes("Function")) && node.id?.name;
    if (!name) continue;
    if (/^([A-Z]|use[A-Z])/.test(name)) return {};
    return { name: isLocalDeclaration(path.slice(index)) ? `${file} ${name}` : name };
  }
  return {};
}

/** Follows each write route through the functions and props that carry it, and lists where it escapes a submit. */
function findBareWrites(sources: Record<string, string>) {
  const files = Object.entries(sources).map(([file, source]) => {
    const paths = [...pathsIn(parseAst(source, { lang: file.endsWith("x") ? "tsx" : "ts" }))];
    return { file, source, paths, localNames: new Set(paths.filter(isLocalDeclaration).map(([{ id }]) => id.name)) };
  });
  const writers = new Set<string>();
  for (;;) {
    const known = writers.size;
    const found = files.flatMap(({ file, source, paths, localNames }) =>
      paths.flatMap((path) => {
        const [node] = path;
        const used = usedName(path, file, localNames);
        const place = `${file}: ${source.slice(node.start, node.end)}`;
        if (used === "useMutation" || used === "mutateAsync") return file === "ui/forms/submit.ts" ? [] : place;
        const isRoute = node.type === "Literal" && WRITE_ROUTE.test(node.value);
        if (!isRoute && !writers.has(used)) return [];
        const { isSubmit, name } = holderOf(path, file);
        if (name) writers.add(name);
        return isSubmit || name ? [] : place;
      }),
    );
    if (writers.size === known) return found;
  }
}

test("every write in the web app goes through useSubmit or useAutosave", () => {
  const files = globSync("**/*.{ts,tsx}", { cwd: WEB, exclude: NOT_FORMS }).filter(
    (file) => !/\.test(-d)?\./.test(file),
  );
  expect(
    findBareWrites(Object.fromEntries(files.map((file) => [file, readFileSync(join(WEB, file), "utf8")]))),
  ).toEqual([]);
});

test.for([
  [`<Button onClick={() => callApi("POST /tokens")} />`, `"POST /tokens"`],
  [`useMutation({ mutationFn: () => 1 })`, "useMutation"],
  [`const go = () => remove(); return <Form onSubmit={go} />`, "go"],
  [`useEffect(() => void remove())`, "remove"],
  [`<Row onRemove={remove} />; function Row({ onRemove }) { return <a onClick={() => onRemove()} /> }`, "onRemove"],
  [`<Row a={{ drop: remove }} />; function Row({ a }) { return <b onClick={() => a.drop()} /> }`, "a.drop"],
])("the scan finds the write in %s", ([body, write]) => {
  const sources = {
    "api.ts": `export function remove() { return callApi("DELETE /me"); }`,
    "screen.tsx": `function Screen() { useSubmit({ mutationFn: remove }); ${body} }`,
  };
  expect(findBareWrites(sources)).toEqual([`screen.tsx: ${write}`]);
});
