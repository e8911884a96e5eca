import { RELATED_TASK_META_KEY } from "@modelcontextprotocol/server";
import type { JsonObject } from "../../contract/common.ts";
import { isJsonObject } from "../../contract/json.ts";
import { metaOf } from "./context.ts";

// A merged endpoint puts a server's slug into everything that the server names. A slug has neither an underscore nor a
// slash, so the first separator always ends it, and each renaming can be undone.

const APP_SCHEME = "ui://";

/** A name or a URI as its server knows it, with that server's slug. */
interface Unqualified {
  slug: string;
  own: string;
}

/** Renames a prompt or a task. A tool's name must also be legal for models, so `aliasTools` makes that. */
export function qualifyName(slug: string, name: string): string {
  return `${slug}__${name}`;
}

/** Undoes `qualifyName`. It also reads a tool's alias, in which a slug that begins with no letter follows an underscore. */
export function unqualifyName(name: string): Unqualified | null {
  const [, slug, own = ""] = /^_?([a-z0-9-]+)__(.*)$/s.exec(name) ?? [];
  return slug ? { slug, own } : null;
}

/** Renames a URI or a URI template. An app keeps its scheme, by which hosts know it. */
export function qualifyUri(slug: string, uri: string): string {
  return uri.startsWith(APP_SCHEME) ? `${APP_SCHEME}${slug}/${uri.slice(APP_SCHEME.length)}` : `mcp://${slug}/${uri}`;
}

export function unqualifyUri(uri: string): Unqualified | null {
  const [, scheme, slug, rest = ""] = /^(mcp|ui):\/\/([a-z0-9-]+)\/(.*)$/s.exec(uri) ?? [];
  return slug ? { slug, own: scheme === "ui" ? APP_SCHEME + rest : rest } : null;
}

/** Renames the URI in one member of a value, if the value is an object that has one there. */
export function qualifyUriIn<Value>(slug: string, value: Value, member = "uri"): Value {
  if (!isJsonObject(value)) return value;
  const uri = value[member];
  return typeof uri === "string" ? { ...value, [member]: qualifyUri(slug, uri) } : value;
}

/** Renames a `resource_link`. One to the web stays as it is, since a client can open it without the gateway. */
export function qualifyLink<Block>(slug: string, block: Block): Block {
  const isOwnLink = isJsonObject(block) && block.type === "resource_link" && !/^https?:/i.test(String(block.uri));
  return isOwnLink ? qualifyUriIn(slug, block) : block;
}

/** Renames the app that a tool's or a result's `_meta` points to, in its present and its older spellings. */
export function qualifyApp(slug: string, meta: JsonObject): JsonObject {
  return Object.fromEntries(
    Object.entries(meta).map(([key, value]) => {
      if (key === "ui") return [key, qualifyUriIn(slug, value, "resourceUri")];
      return [key, typeof value === "string" && value.startsWith(APP_SCHEME) ? qualifyUri(slug, value) : value];
    }),
  );
}

/** Renames the tasks that a result, or the params of a message, is about. */
export function qualifyTasks(slug: string, message: JsonObject): JsonObject {
  return renameTasks(message, (id) => qualifyName(slug, id));
}

export function unqualifyTasks(message: JsonObject): JsonObject {
  return renameTasks(message, (id) => unqualifyName(id)?.own ?? id);
}

function renameTasks(message: JsonObject, rename: (id: string) => string): JsonObject {
  const renamed = <Value>(task: Value): Value =>
    isJsonObject(task) && typeof task.taskId === "string" ? { ...task, taskId: rename(task.taskId) } : task;
  const meta = metaOf(message);
  const related = meta[RELATED_TASK_META_KEY];
  return {
    ...renamed(message),
    ...(message.task !== undefined && { task: renamed(message.task) }),
    ...(related !== undefined && { _meta: { ...meta, [RELATED_TASK_META_KEY]: renamed(related) } }),
  };
}
