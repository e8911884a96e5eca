import { Component, type ReactNode } from "react";
import { Link, Redirect } from "wouter";
import type { Role } from "../../workers/contract/accounts.ts";
import { useInstance } from "../api/session.ts";
import { Button, buttonClass } from "../ui/button.tsx";
import { PageLayout } from "../ui/layout/page.tsx";
import { ErrorNotice } from "../ui/status/notice.tsx";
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

/** Catches a screen that throws, or whose code is gone because a new version was deployed. */
export class ErrorBoundary extends Component<{ children: ReactNode }, { error?: Error }> {
  override state: { error?: Error } = {};

  static getDerivedStateFromError(error: Error): { error: Error } {
    return { error };
  }

  override render(): ReactNode {
    if (!this.state.error) return this.props.children;
    return (
      <PageLayout title={t.broken} width="narrow">
        <ErrorNotice error={this.state.error} />
        <Button onClick={() => location.reload()}>{t.reload}</Button>
      </PageLayout>
    );
  }
}
