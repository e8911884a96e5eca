import { fetchUrl } from "../api/client.ts";
import type { DisplayableError } from "../i18n/errors.ts";
import { t as turns } from "../turns/messages.ts";
import type { AppConnection, FrameControls } from "./bridge.ts";
import { keepFocusWhileTyping } from "./keep-focus.ts";
import { t } from "./messages.ts";

/** How long an app may take to load and connect. */
const CONNECT_SECONDS = 20;
/** A frame does not tell its page's status. So the page of an app that is silent for this long is requested again. */
const CHECK_PAGE_AFTER_MS = 1000;

interface AppOptions extends Omit<FrameControls, "onFlood"> {
  url: string;
  onFailure(error: DisplayableError): void;
}

/** Loads the bridge, connects it to an empty frame, and only then loads the app, so that no message is missed. */
export function startApp(frame: HTMLIFrameElement, { url, onFailure, ...controls }: AppOptions): AppConnection {
  const closed = new AbortController();
  const timers: number[] = [];
  let connection: AppConnection | undefined;
  let isReady = false;
  let hasLoaded = false;

  function close(): void {
    closed.abort();
    for (const timer of timers) clearTimeout(timer);
    connection?.close();
    connection = undefined;
  }

  function fail(error: DisplayableError): void {
    if (closed.signal.aborted) return;
    close();
    onFailure(error);
  }

  function onLoad(): void {
    if (hasLoaded) fail({ message: t.navigated });
    else timers.push(setTimeout(() => isReady || fetchUrl(url).catch(fail), CHECK_PAGE_AFTER_MS));
    hasLoaded = true;
  }

  async function start(): Promise<void> {
    const { connectApp } = await import("./bridge.ts");
    if (closed.signal.aborted) return;
    connection = await connectApp(frame, {
      ...controls,
      onReady() {
        isReady = true;
        controls.onReady();
      },
      onFlood: () => fail({ message: t.flooded }),
    });
    if (closed.signal.aborted) return close();
    frame.addEventListener("load", onLoad, { signal: closed.signal });
    keepFocusWhileTyping(frame, () => fail({ message: t.tookFocus }), closed.signal);
    frame.src = url;
    timers.push(setTimeout(() => isReady || fail({ message: t.silent(CONNECT_SECONDS) }), CONNECT_SECONDS * 1000));
  }

  start().catch(() => fail({ message: turns.appCodeMissing }));
  return { update: () => connection?.update(), close };
}
