import { type ReactNode, Suspense, useEffect, useRef } from "react";
import { useLocation } from "wouter";
import { Button } from "../ui/button.tsx";
import { Toaster } from "../ui/overlays/toast.tsx";
import { ErrorNotice } from "../ui/status/notice.tsx";
import { Loading } from "../ui/status/states.tsx";
import { ErrorBoundary } from "./guards.tsx";
import { AppHeader } from "./header.tsx";
import { CONNECT_ERRORS, t } from "./messages.ts";
import { useSearchParam } from "./use-search-param.ts";

export function Shell({ children }: { children: ReactNode }): ReactNode {
  const [path] = useLocation();
  const screen = path.split("/")[1] ?? "";
  return (
    <div className="flex h-dvh flex-col">
      <a href="#main" className="popup fixed top-2 left-2 z-10 px-3 py-1.5 not-focus:sr-only">
        {t.skip}
      </a>
      <AppHeader />
      <Main key={screen}>
        {!screen.startsWith("sign-") && <ConnectError />}
        <ErrorBoundary>
          <Suspense fallback={<Loading />}>{children}</Suspense>
        </ErrorBoundary>
      </Main>
      <Toaster />
    </div>
  );
}

/**
 * The main region. It is remounted for each screen, so that each starts scrolled to the top. It takes the focus if the
 * focused element was removed with the previous screen.
 */
function Main({ children }: { children: ReactNode }): ReactNode {
  const main = useRef<HTMLElement>(null);
  useEffect(() => {
    if (document.activeElement === document.body) main.current?.focus();
  }, []);
  return (
    <main
      id="main"
      ref={main}
      tabIndex={-1}
      className="relative flex min-h-0 flex-1 flex-col overflow-auto outline-none"
    >
      {children}
    </main>
  );
}

/** Shows a failed OAuth sign-in to an MCP server, which redirects to the page that began it with `?error=`. */
function ConnectError(): ReactNode {
  const [code, setCode] = useSearchParam("error");
  const [description, setDescription] = useSearchParam("error_description");
  const message = new Map(Object.entries(CONNECT_ERRORS)).get(code);
  if (!message) return null;
  const dismiss = (
    <Button
      size="small"
      onClick={() => {
        setCode("");
        setDescription("");
      }}
    >
      {t.dismiss}
    </Button>
  );
  return (
    <div className="mx-auto w-full max-w-6xl px-4 py-2 sm:px-6">
      <ErrorNotice error={{ message, detail: description }} action={dismiss} />
    </div>
  );
}
