import type { JsonObject } from "../../contract/common.ts";
import { LIST_CHANGES } from "../../contract/protocol/capabilities.ts";
import { sleep, valueWithin } from "../../platform/waits.ts";
import { isMerged, type RequestContext } from "../relay/context.ts";
import { notifyClient, RESOURCE_UPDATED } from "../relay/notifications.ts";
import type { Listener } from "../relay/scopes.ts";
import type { ListVersions, Subscription } from "../storage.ts";
import { readToolboxState, rereadToolboxState, type ToolboxState } from "../toolbox.ts";
import { checkDelayMs, MIN_CHECK_MS } from "./check-delay.ts";
import { type Watch, watchServer } from "./watch.ts";

/** How many checks in a row may fail, as while D1 is down, before the stream is ended. */
const MAX_FAILED_CHECKS = 3;
/** How long a client waits for a server to confirm a subscription, and how long if it only asks about lists. */
const SUBSCRIBE_WAIT_MS = 5000;
const LISTEN_WAIT_MS = 400;

interface StreamOptions {
  /** What the client wants to hear, as a filter of `subscriptions/listen` without its resources. */
  filter: JsonObject;
  subscriptions(): Subscription[];
  /** Called once, before any notification, with what each watched server has confirmed. */
  onListening?(honoured: Map<string, JsonObject>): void;
}

/**
 * Tells a client of changes outside its requests. Those of the toolbox are found by reading it again and again, which
 * covers every way in which it can change. Those of a server come from a watch on that server.
 */
export class StandingStream implements Listener {
  readonly #context: RequestContext;
  readonly #options: StreamOptions;
  readonly #ended = new AbortController();
  /** Each watch is kept with the connection and the subscriptions that it was started for. */
  readonly #watches = new Map<string, { watch: Watch; connection: string; uris: string }>();
  #state: ToolboxState | undefined;
  #checkedAt = Date.now();
  #changedAt = Date.now();
  #failedChecks = 0;
  /** Checks and notifications take turns, so that nothing is sent on the strength of an old check. */
  #queue: Promise<unknown> = Promise.resolve();

  constructor(context: RequestContext, options: StreamOptions) {
    this.#context = context;
    this.#options = options;
  }

  /** Runs until the client leaves, or its access ends. */
  async run(): Promise<void> {
    const { scope } = this.#context;
    const signal = AbortSignal.any([this.#context.signal, this.#ended.signal]);
    scope.listeners.add(this);
    try {
      await this.#enqueue(() => this.#start());
      while (!signal.aborted) {
        const delayMs = checkDelayMs(Date.now() - this.#changedAt, scope.countStreamsOfCaller());
        await sleep(delayMs, signal).then(
          () => this.#enqueue(() => this.#check()),
          () => {},
        );
      }
    } finally {
      this.#ended.abort();
      scope.listeners.delete(this);
      for (const { watch } of this.#watches.values()) watch.stop();
    }
  }

  get sessionId(): string | undefined {
    return this.#context.client.session?.id;
  }

  subscriptions(): Subscription[] {
    return this.#options.subscriptions();
  }

  deliver(slug: string, method: string, params: JsonObject): void {
    if (!this.#wants(slug, method, params)) return;
    void this.#enqueue(async () => {
      if (Date.now() - this.#checkedAt > MIN_CHECK_MS) await this.#check();
      const isServed = !this.#ended.signal.aborted && this.#state?.connections.has(slug);
      if (isServed) notifyClient(this.#context, slug, method, params);
    });
  }

  async updateWatches(): Promise<void> {
    if (!this.#state || this.#ended.signal.aborted) return;
    const wanted = this.#slugsToWatch();
    for (const [slug, { watch, connection, uris }] of this.#watches) {
      const hasOldUris = watch.isStateless && uris !== JSON.stringify(this.#urisOf(slug));
      if (wanted.has(slug) && connection === this.#state.connections.get(slug) && !hasOldUris) continue;
      watch.stop();
      this.#watches.delete(slug);
    }
    for (const [slug, connection] of this.#state.connections) {
      if (!wanted.has(slug) || this.#watches.has(slug)) continue;
      const watch = watchServer(this.#context, slug, {
        filter: this.#options.filter,
        uris: () => this.#urisOf(slug),
        deliver: (method, params) => this.deliver(slug, method, params),
      });
      this.#watches.set(slug, { watch, connection, uris: JSON.stringify(this.#urisOf(slug)) });
    }
    await this.#honouredFilters();
  }

  #enqueue(step: () => Promise<void>): Promise<void> {
    const done = this.#queue.then(step);
    this.#queue = done.catch(() => {});
    return done;
  }

  async #start(): Promise<void> {
    const known = this.#context.client.session?.lists;
    this.#state = await readToolboxState(this.#context);
    void this.updateWatches();
    if (this.#options.onListening) this.#options.onListening(await this.#honouredFilters());
    if (known) this.#announceChanges(known, this.#state.lists);
  }

  async #check(): Promise<void> {
    try {
      const state = await rereadToolboxState(this.#context);
      if (!state) return this.#ended.abort();
      if (this.#state) this.#announceChanges(this.#state.lists, state.lists);
      if (!isMerged(this.#context) && state.connections.size === 0) return this.#ended.abort();
      this.#state = state;
      this.#checkedAt = Date.now();
      this.#failedChecks = 0;
      void this.updateWatches();
    } catch {
      if (++this.#failedChecks === MAX_FAILED_CHECKS) this.#ended.abort();
    }
  }

  #announceChanges(known: ListVersions, current: ListVersions): void {
    const { client, storage } = this.#context;
    // Whatever changes the prompts or the resources changes the digest of the tools too.
    if (known.tools === current.tools) return;
    for (const [method, member] of LIST_CHANGES) {
      const hasChanged = member === "toolsListChanged" || known.promptsAndResources !== current.promptsAndResources;
      if (hasChanged && this.#options.filter[member]) this.#context.notify(method);
    }
    this.#changedAt = Date.now();
    if (client.session) storage.updateSession(client.session.id, { lists: current });
  }

  #wants(slug: string, method: string, params: JsonObject): boolean {
    if (method === RESOURCE_UPDATED) {
      // An update may be about a part of the resource that was subscribed to.
      return this.#urisOf(slug).some((uri) => typeof params.uri === "string" && params.uri.startsWith(uri));
    }
    const member = LIST_CHANGES.get(method);
    return !member || Boolean(this.#options.filter[member]);
  }

  /** A merged endpoint holds no stream to a server that its client has not turned to. */
  #slugsToWatch(): Set<string> {
    const { caller, scope } = this.#context;
    if (caller.server !== null) return new Set([caller.server]);
    return new Set([...this.subscriptions().map(([slug]) => slug), ...(scope.isShared ? [] : scope.calledServers)]);
  }

  #urisOf(server: string): string[] {
    return this.subscriptions().flatMap(([slug, uri]) => (slug === server ? uri : []));
  }

  /** A server that is slow to confirm is taken to honour all that it was asked for. */
  async #honouredFilters(): Promise<Map<string, JsonObject>> {
    const waits = [...this.#watches].map(async ([slug, { watch }]): Promise<[string, JsonObject]> => {
      const resourceSubscriptions = this.#urisOf(slug);
      const waitMs = resourceSubscriptions.length > 0 ? SUBSCRIBE_WAIT_MS : LISTEN_WAIT_MS;
      return [slug, (await valueWithin(waitMs, watch.ready)) ?? { resourceSubscriptions }];
    });
    return new Map(await Promise.all(waits));
  }
}
