import { SUBSCRIPTION_ID_META_KEY } from "@modelcontextprotocol/server";
import type { Connection } from "../../bindings/types.ts";
import type { JsonObject } from "../../contract/common.ts";
import { isJsonObject } from "../../contract/json.ts";
import { LIST_CHANGES } from "../../contract/protocol/capabilities.ts";
import { explain } from "../../contract/reasons/explain.ts";
import { isStatelessFor } from "../relay/capabilities.ts";
import { isMerged, metaOf, type RequestContext } from "../relay/context.ts";
import { invalidParam, rpcFailure } from "../relay/errors.ts";
import { qualifyUri, unqualifyUri } from "../relay/names.ts";
import { resultOf } from "../relay/outcomes.ts";
import { senderFor } from "../relay/send.ts";
import type { Subscription } from "../storage.ts";
import { findConnection } from "../toolbox.ts";
import { StandingStream } from "./standing-stream.ts";
import { ACKNOWLEDGED } from "./watch.ts";

const MAX_SUBSCRIPTIONS = 200;
const MAX_URI_CHARACTERS = 4000;
const UNSUBSCRIBE_TIMEOUT_MS = 3000;
const LIST_MEMBERS = [...LIST_CHANGES.values()];

/** Serves the GET of a session, which hears of every list, and of the resources that the session has subscribed to. */
export function streamToSession(context: RequestContext): Promise<void> {
  const filter = Object.fromEntries(LIST_MEMBERS.map((member) => [member, true]));
  return new StandingStream(context, { filter, subscriptions: () => subscriptionsOf(context) }).run();
}

/** Serves `resources/subscribe`. A 2026 server has no such method, and is told when the client's stream watches it. */
export async function subscribe(context: RequestContext, connection: Connection, uri: string): Promise<JsonObject> {
  const others = () => subscriptionsOf(context).filter((known) => !isSame(known, [connection.slug, uri]));
  requireWithinLimits([...others(), [connection.slug, uri]]);
  const before = subscriptionsOf(context);
  // It is stored first, since a server may send an update before its answer.
  saveSubscriptions(context, [...others(), [connection.slug, uri]]);
  try {
    const result = await tellServer(context, connection, "resources/subscribe", uri);
    await updateWatches(context);
    return result;
  } catch (error) {
    if (!before.some((known) => isSame(known, [connection.slug, uri]))) saveSubscriptions(context, others());
    throw error;
  }
}

export async function unsubscribe(context: RequestContext, connection: Connection, uri: string): Promise<JsonObject> {
  const subscription: Subscription = [connection.slug, uri];
  saveSubscriptions(
    context,
    subscriptionsOf(context).filter((known) => !isSame(known, subscription)),
  );
  await updateWatches(context);
  return isStillWanted(context, subscription) ? {} : tellServer(context, connection, "resources/unsubscribe", uri);
}

/** Serves `subscriptions/listen`, which returns when the gateway ends the stream. */
export async function listen(context: RequestContext, id: unknown, params: JsonObject): Promise<JsonObject> {
  if (!isJsonObject(params.notifications)) throw invalidParam("notifications", "object");
  const { resourceSubscriptions = [], ...asked } = params.notifications;
  const subscriptions = readSubscriptions(context, resourceSubscriptions);
  const lists = Object.fromEntries(LIST_MEMBERS.flatMap((member) => (asked[member] === true ? [[member, true]] : [])));
  const tagged = (message: JsonObject = {}): JsonObject => ({
    ...message,
    _meta: { ...metaOf(message), [SUBSCRIPTION_ID_META_KEY]: id },
  });
  const notify: RequestContext["notify"] = (method, message) => context.notify(method, tagged(message));
  // What a 2025 server logs or asks outside a request has no place on this stream.
  const streamContext: RequestContext = { ...context, notify, client: { ...context.client, logLevel: undefined } };
  await new StandingStream(streamContext, {
    filter: isMerged(context) ? lists : asked,
    subscriptions: () => subscriptions,
    onListening: (honoured) =>
      notify(ACKNOWLEDGED, { notifications: { ...toAcknowledged(context, honoured), ...lists } }),
  }).run();
  const bySlug = Map.groupBy(subscriptions, ([slug]) => slug);
  await Promise.allSettled(Array.from(bySlug, ([slug, own]) => release(context, slug, own)));
  return tagged();
}

function readSubscriptions({ caller }: RequestContext, uris: unknown): Subscription[] {
  if (!Array.isArray(uris) || !uris.every((uri) => typeof uri === "string")) {
    throw invalidParam("resourceSubscriptions", "array of strings");
  }
  const subscriptions = [...new Set(uris)].flatMap((uri): Subscription[] => {
    const found = caller.server === null ? unqualifyUri(uri) : { slug: caller.server, own: uri };
    return found ? [[found.slug, found.own]] : [];
  });
  requireWithinLimits(subscriptions);
  return subscriptions;
}

/** Joins what the servers have confirmed. A single server may confirm more than resources, such as tasks. */
function toAcknowledged(context: RequestContext, honoured: Map<string, JsonObject>): JsonObject {
  const uris = [...honoured].flatMap(([slug, { resourceSubscriptions }]) =>
    [resourceSubscriptions]
      .flat()
      .flatMap((uri) => (typeof uri !== "string" ? [] : isMerged(context) ? qualifyUri(slug, uri) : uri)),
  );
  const { resourceSubscriptions: _own, ...others } = honoured.get(context.caller.server ?? "") ?? {};
  return { ...others, ...(uris.length > 0 && { resourceSubscriptions: uris }) };
}

/** Ends subscriptions in a 2025 server's session, which outlives the stream that asked for them. */
async function release(context: RequestContext, slug: string, subscriptions: Subscription[]): Promise<void> {
  const connection = await findConnection(context, slug);
  if (!connection) return;
  const signal = AbortSignal.timeout(UNSUBSCRIBE_TIMEOUT_MS);
  const unwanted = subscriptions.filter((subscription) => !isStillWanted(context, subscription));
  await Promise.all(
    unwanted.map(([, uri]) => tellServer({ ...context, signal }, connection, "resources/unsubscribe", uri)),
  );
}

async function tellServer(
  context: RequestContext,
  connection: Connection,
  method: string,
  uri: string,
): Promise<JsonObject> {
  if (isStatelessFor(context.client, connection)) return {};
  return resultOf(context, connection, await senderFor(context, connection)(method, { uri }));
}

/** Whether another client of the same session with the server is subscribed too. */
function isStillWanted({ scope }: RequestContext, subscription: Subscription): boolean {
  return [...scope.listeners].some((listener) => listener.subscriptions().some((known) => isSame(known, subscription)));
}

async function updateWatches({ scope, client }: RequestContext): Promise<void> {
  const own = [...scope.listeners].filter(({ sessionId }) => sessionId && sessionId === client.session?.id);
  await Promise.all(own.map((listener) => listener.updateWatches()));
}

function subscriptionsOf({ client, storage }: RequestContext): Subscription[] {
  return (client.session && storage.findSession(client.session.id)?.subscriptions) ?? [];
}

function saveSubscriptions({ client, storage }: RequestContext, subscriptions: Subscription[]): void {
  if (client.session) storage.updateSession(client.session.id, { subscriptions });
}

function requireWithinLimits(subscriptions: Subscription[]): void {
  if (subscriptions.length <= MAX_SUBSCRIPTIONS && subscriptions.every(([, uri]) => uri.length <= MAX_URI_CHARACTERS))
    return;
  const limits = { count: MAX_SUBSCRIPTIONS, characters: MAX_URI_CHARACTERS };
  throw rpcFailure("invalidParams", explain("gateway_too_many_subscriptions", limits));
}

function isSame([slug, uri]: Subscription, [otherSlug, otherUri]: Subscription): boolean {
  return slug === otherSlug && uri === otherUri;
}
