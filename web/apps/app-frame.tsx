import { AppWindow, Maximize2, Minimize2, RotateCw, X } from "lucide-react";
import { type ReactNode, type RefObject, useEffect, useLayoutEffect, useRef, useState } from "react";
import { APP_SANDBOX } from "../../workers/contract/protocol/app-rules.ts";
import { type DisplayableError, useErrorText } from "../i18n/errors.ts";
import { Button, IconButton, Spinner } from "../ui/button.tsx";
import { classNames } from "../ui/class-names.ts";
import { Notice } from "../ui/status/notice.tsx";
import type { AppConnection } from "./bridge.ts";
import { MAX_INLINE_HEIGHT } from "./host-context.ts";
import { t } from "./messages.ts";
import { startApp } from "./start-app.ts";
import type { AppHost, ShownCall } from "./types.ts";

/** An app has this height until it reports its own. */
const DEFAULT_HEIGHT = 320;
const MIN_HEIGHT = 40;

interface AppFrameProps {
  /** The app's page, which Madang serves under the app's security policy. */
  url: string;
  /** The name of the app's server. */
  server: string;
  call?: ShownCall | undefined;
  /** Answers the app's requests. Without it the frame is a preview, and each of them is refused. */
  host?: AppHost | undefined;
  /** Keeps the app from changing its height or its display mode, by which it could move what is under it. */
  isLayoutLocked?: boolean;
  /** Called when the app fails or is closed. */
  onEnd?: () => void;
  /** What is shown under the running app, also in full screen. */
  children?: ReactNode;
}

/** Shows an MCP App in its sandbox, or why it cannot be shown. The app starts when it is scrolled near. */
export function AppFrame({ onEnd, ...props }: AppFrameProps): ReactNode {
  const [ending, setEnding] = useState<{ error: DisplayableError | undefined }>();
  const restart = (): void => setEnding(undefined);

  function end(error?: DisplayableError): void {
    setEnding({ error });
    onEnd?.();
  }

  if (!ending) return <RunningApp key={props.url} {...props} onEnd={end} />;
  if (ending.error) return <AppFailure error={ending.error} onRestart={restart} />;
  return (
    <Button size="small" icon={AppWindow} className="m-3" onClick={restart}>
      {t.open}
    </Button>
  );
}

export function AppFailure({ error, onRestart }: { error: DisplayableError; onRestart: () => void }): ReactNode {
  const cause = useErrorText(error);
  const restart = (
    <Button size="small" icon={RotateCw} onClick={onRestart}>
      {t.restart}
    </Button>
  );
  return (
    <div className="p-3">
      <Notice tone="warn" action={restart}>
        <p className="font-medium">{t.failed}</p>
        <p>
          {cause?.message} {cause?.hint}
        </p>
      </Notice>
    </div>
  );
}

function RunningApp(props: Omit<AppFrameProps, "onEnd"> & { onEnd: (error?: DisplayableError) => void }): ReactNode {
  const { url, server, call, isLayoutLocked, onEnd, children } = props;
  const box = useRef<HTMLDialogElement>(null);
  const frame = useRef<HTMLIFrameElement>(null);
  const connection = useRef<AppConnection>(null);
  const isNear = useHasComeNear(box);
  const [isReady, setReady] = useState(false);
  const [isFullScreen, setFullScreen] = useState(false);
  const [wantedHeight, setWantedHeight] = useState(DEFAULT_HEIGHT);
  const [height, setHeight] = useState(wantedHeight);
  if (!isLayoutLocked && height !== wantedHeight) setHeight(wantedHeight);

  const latest = useRef({ ...props, isFullScreen });
  useLayoutEffect(() => {
    latest.current = { ...props, isFullScreen };
  });

  // A layout effect is cleaned up while the frame is still in the page, so the app can be told of its end.
  useLayoutEffect(() => {
    if (!isNear || !frame.current) return;
    connection.current = startApp(frame.current, {
      url,
      call: () => latest.current.call,
      host: () => latest.current.host,
      isFullScreen: () => latest.current.isFullScreen,
      isLayoutLocked: () => latest.current.isLayoutLocked === true,
      setFullScreen,
      onReady: () => setReady(true),
      onHeight(pixels) {
        if (!latest.current.isFullScreen) setWantedHeight(Math.min(Math.max(pixels, MIN_HEIGHT), MAX_INLINE_HEIGHT));
      },
      onCloseRequest: () => latest.current.onEnd(),
      onFailure: (error) => latest.current.onEnd(error),
    });
    return connection.current.close;
  }, [isNear, url]);

  // Moving a frame would load it again. So its box is always a `dialog`, which is modal only in full screen.
  useLayoutEffect(() => (isFullScreen ? box.current?.showModal() : box.current?.close()), [isFullScreen]);
  useEffect(() => connection.current?.update(), [call, isFullScreen]);

  return (
    <dialog
      ref={box}
      role={isFullScreen ? undefined : "group"}
      aria-label={t.app(server)}
      onClose={() => setFullScreen(false)}
      className={classNames(
        "flex w-full flex-col text-ink",
        isFullScreen ? "h-dvh max-h-none max-w-none bg-surface" : "static bg-transparent",
      )}
    >
      <div className="flex h-9 shrink-0 items-center gap-1.5 pr-1.5 pl-3 text-xs text-muted">
        {isNear && !isReady ? <Spinner /> : <AppWindow className="size-3.5" />}
        <span className="flex-1 truncate">{isNear && !isReady ? t.starting : t.app(server)}</span>
        <IconButton
          icon={isFullScreen ? Minimize2 : Maximize2}
          label={isFullScreen ? t.exitFullScreen : t.fullScreen}
          onClick={() => setFullScreen(!isFullScreen)}
        />
        <IconButton icon={X} label={t.close} onClick={() => onEnd()} />
      </div>
      <iframe
        ref={frame}
        title={t.app(server)}
        sandbox={APP_SANDBOX}
        inert={!isReady}
        style={isFullScreen ? undefined : { height }}
        className={classNames(
          "w-full scheme-light dark:scheme-dark",
          isFullScreen ? "min-h-0 flex-1" : "last:rounded-b-lg",
          !isReady && "opacity-0",
        )}
      />
      {children}
    </dialog>
  );
}

function useHasComeNear(element: RefObject<Element | null>): boolean {
  const [hasComeNear, setHasComeNear] = useState(false);
  useEffect(() => {
    if (hasComeNear || !element.current) return;
    const observer = new IntersectionObserver(
      (entries) => entries.some(({ isIntersecting }) => isIntersecting) && setHasComeNear(true),
      { rootMargin: "400px", scrollMargin: "400px" },
    );
    observer.observe(element.current);
    return () => observer.disconnect();
  }, [element, hasComeNear]);
  return hasComeNear;
}
