import { type ReactNode, Suspense, useEffect, useRef } from "react";
import { useLocation } from "wouter";
import { navigate, useSearch } from "wouter/use-browser-location";
import { isJsonObject } from "../../workers/contract/json.ts";
import { withQuery } from "../../workers/contract/routes/calls.ts";
import { useErrorText } from "../i18n/errors.ts";
import { tryParseJson } from "../json.ts";
import { Button } from "../ui/button.tsx";
import { Toaster } from "../ui/overlays/toast.tsx";
import { ErrorNotice } from "../ui/status/notice.tsx";
import { Loading } from "../ui/status/states.tsx";
import { ErrorBoundary } from "./guards.tsx";
import { AppHeader } from "./header.tsx";
import { CONNECT_ERRORS, t } from "./messages.ts";
import { NO_SIGN_IN_ERROR } from "./paths.ts";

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

/** Shows a failed OAuth sign-in to an MCP server or to the gateway, which redirects here with `?error=`. */
function ConnectError(): ReactNode {
  const params = new URLSearchParams(useSearch());
  const message = new Map(Object.entries(CONNECT_ERRORS)).get(params.get("error") ?? "");
  const values = tryParseJson(params.get("error_values") ?? "");
  const cause = useErrorText({
    message: params.get("error_description") ?? "",
    reason: params.get("error_reason") ?? undefined,
    values: isJsonObject(values) ? values : undefined,
  });
  if (!message) return null;
  const dismiss = (
    <Button
      size="small"
      onClick={() =>
        navigate(withQuery(location.pathname, { ...Object.fromEntries(params), ...NO_SIGN_IN_ERROR }) + location.hash, {
          replace: true,
        })
      }
    >
      {t.dismiss}
    </Button>
  );
  return (
    <div className="mx-auto w-full max-w-6xl px-4 py-2 sm:px-6">
      <ErrorNotice error={{ message, hint: [cause?.message, cause?.hint].join(" ").trim() }} action={dismiss} />
    </div>
  );
}
