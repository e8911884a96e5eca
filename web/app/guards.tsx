import { Component, type ReactNode } from "react";
import { Link, Redirect } from "wouter";
import type { Role } from "../../workers/contract/accounts.ts";
import { useInstance, useLoadedInstance } from "../api/session.ts";
import { Button, buttonClass } from "../ui/button.tsx";
import { PageLayout } from "../ui/layout/page.tsx";
import { ErrorNotice } from "../ui/status/notice.tsx";
import { Loading } from "../ui/status/states.tsx";
import { t } from "./messages.ts";
import { signInPath } from "./paths.ts";

function ErrorPage({ title, hint }: { title: string; hint: string }): ReactNode {
  return (
    <PageLayout title={title} description={hint} width="narrow">
      <Link href="/" className={buttonClass()}>
        {t.toMarket}
      </Link>
    </PageLayout>
  );
}

export function NotFound(): ReactNode {
  return <ErrorPage title={t.notFound} hint={t.notFoundHint} />;
}

/**
 * Redirects a signed-out visitor to the sign-in page, which returns here. With `roles`, a user who has none of them
 * gets an error page.
 */
export function RequireSignIn({ roles, children }: { roles?: Role[]; children: ReactNode }): ReactNode {
  const { user } = useInstance();
  if (!user) return <Redirect href={signInPath()} replace />;
  if (roles && !roles.includes(user.role)) return <ErrorPage title={t.forbidden} hint={t.forbiddenHint} />;
  return children;
}

/** Redirects a visitor to the sign-in page if the market is only for members. The page loads while that is not yet known. */
export function RequireMarket({ children }: { children: ReactNode }): ReactNode {
  const instance = useLoadedInstance();
  return instance?.market === "members" && !instance.user ? <Redirect href={signInPath()} replace /> : children;
}

/** Is like `RequireSignIn`, for a page that registers servers. */
export function RequireRegistration({ children }: { children: ReactNode }): ReactNode {
  return <RequireSignIn roles={useInstance().mayRegister ? undefined : []}>{children}</RequireSignIn>;
}

interface BoundaryState {
  error?: Error;
  /** Whether it is known that no newer version of the app has been deployed. */
  isLatest?: boolean;
}

/**
 * Catches a screen that throws. After a deploy that is to be expected, because the old version's lazily loaded code is
 * gone, and the page then reloads itself. Drafts are in browser storage, so they outlive the reload.
 */
export class ErrorBoundary extends Component<{ children: ReactNode }, BoundaryState> {
  override state: BoundaryState = {};

  static getDerivedStateFromError(error: Error): BoundaryState {
    return { error };
  }

  override async componentDidCatch(): Promise<void> {
    if (await isOutdated().catch(() => false)) location.reload();
    else this.setState({ isLatest: true });
  }

  override render(): ReactNode {
    if (!this.state.error) return this.props.children;
    if (!this.state.isLatest) return <Loading />;
    return (
      <PageLayout title={t.broken} width="narrow">
        <ErrorNotice error={this.state.error} />
        <Button onClick={() => location.reload()}>{t.reload}</Button>
      </PageLayout>
    );
  }
}

/** Whether the deployed page starts another script than this one. The script's name holds a hash of the whole app. */
async function isOutdated(): Promise<boolean> {
  const response = await fetch("/", { cache: "no-store", signal: AbortSignal.timeout(5000) });
  const script = document.querySelector("script[src^='/assets/']")?.getAttribute("src") ?? "";
  return response.ok && !(await response.text()).includes(script);
}
