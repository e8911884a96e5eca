import { schemaBreaks } from "./schemas.ts";

/** Each level admits fewer callers than the one before it. */
const ACCESS = ["public", "user", "reviewer", "admin"];

/** Describes each way in which today's OpenAPI document breaks a client of the released one. */
export function routeBreaks(released, today): string[] {
  const compare = (old, now, direction, closedAt?: string) =>
    schemaBreaks(
      { schema: old.schema, document: released },
      { schema: now.schema, document: today },
      direction,
      closedAt,
    );

  function contentBreaks(old, now, direction, closedAt?: string) {
    return Object.entries(old?.content ?? {}).flatMap(([type, media]) =>
      now?.content?.[type] ? compare(media, now.content[type], direction, closedAt) : `is no longer ${type}`,
    );
  }

  function parameterBreaks(before = [], after = []) {
    const find = (list, wanted) => list.find(({ name, in: place }) => name === wanted.name && place === wanted.in);
    const changed = before.flatMap((old) => {
      const now = find(after, old);
      return under(`parameter ${old.name}`, now ? compare(old, now, "request") : ["is gone"]);
    });
    const required = after.filter((now) => now.required && !find(before, now)?.required);
    return [...changed, ...required.map(({ name }) => `parameter ${name} is now required`)];
  }

  function bodyBreaks(old, now) {
    if (now?.required && !old?.required) return ["is now required"];
    // A released client sends no body to a route that took none, which Madang reads as an empty object.
    return contentBreaks(old ?? (now && EMPTY_BODY), now, "request");
  }

  function responseBreaks(before, after) {
    return Object.entries(before).flatMap(([status, old]) => {
      // Released clients know every `error.code`, so a new one would be an answer that they cannot read.
      const closedAt = /^[23]/.test(status) ? undefined : "error.code";
      return under(
        `response ${status}`,
        after[status] ? contentBreaks(old, after[status], "response", closedAt) : ["is gone"],
      );
    });
  }

  function operationBreaks(old, now) {
    return [
      ...accessBreaks(old, now),
      ...parameterBreaks(old.parameters, now.parameters),
      ...under("body", bodyBreaks(old.requestBody, now.requestBody)),
      ...responseBreaks(old.responses, now.responses),
    ];
  }

  return Object.entries(released.paths).flatMap(([path, operations]) =>
    Object.entries(operations).flatMap(([method, old]) => {
      const now = today.paths[path]?.[method];
      return under(`${method.toUpperCase()} ${path}`, now ? operationBreaks(old, now) : ["is gone"]);
    }),
  );
}

/** Describes each break in the messages that the OpenAPI document does not describe, such as a turn's events. */
export function messageBreaks(released, today): string[] {
  const located = ({ schema }) => ({ schema, document: schema });
  return Object.entries(released).flatMap(([name, old]) =>
    under(name, today[name] ? schemaBreaks(located(old), located(today[name]), old.direction) : ["is gone"]),
  );
}

const EMPTY_BODY = { content: { "application/json": { schema: { type: "object" } } } };

function accessBreaks(old, now) {
  const [before, after] = [old["x-access"], now["x-access"]];
  const isNarrower = before !== after && !ACCESS.slice(0, ACCESS.indexOf(before) + 1).includes(after);
  const schemesOf = ({ security = [] }) => security.flatMap(Object.keys);
  const lost = schemesOf(now).length === 0 ? [] : schemesOf(old).filter((scheme) => !schemesOf(now).includes(scheme));
  return [
    ...(isNarrower ? [`has the access ${after}, and had ${before}`] : []),
    ...lost.map((scheme) => `no longer takes a ${scheme}`),
  ];
}

const under = (place: string, breaks: string[]) => breaks.map((what) => `${place} ${what}`);
