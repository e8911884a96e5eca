import type { UseInfiniteQueryResult } from "@tanstack/react-query";
import type { LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import { hasStatus } from "../../api/client.ts";
import { Button, Spinner } from "../button.tsx";
import { t } from "../messages.ts";
import { ErrorNotice } from "./notice.tsx";

/** A spinner that fades in after a delay, so that it does not flash when the response is quick. */
export function Loading(): ReactNode {
  return (
    <div role="status" className="flex justify-center p-10 text-muted delay-200 duration-200 starting:opacity-0">
      <Spinner />
      <span className="sr-only">{t.loading}</span>
    </div>
  );
}

interface EmptyStateProps {
  icon: LucideIcon;
  title: string;
  action?: ReactNode;
  children?: ReactNode;
}

export function EmptyState({ icon: Icon, title, action, children }: EmptyStateProps): ReactNode {
  return (
    <div className="mx-auto grid max-w-sm justify-items-center gap-1 px-4 py-12 text-center text-balance">
      <Icon className="mb-2 size-6 text-muted" />
      <p className="font-medium">{title}</p>
      {children && <p className="text-muted">{children}</p>}
      {action && <div className="mt-3">{action}</div>}
    </div>
  );
}

interface QueryViewProps<Data> {
  query: { data: Data | undefined; error: Error | null; refetch: () => unknown };
  children: (data: Data) => ReactNode;
}

/** Renders a query's data, or its loading or error state. Loaded data stays visible when a later fetch fails. */
export function QueryView<Data>({ query, children }: QueryViewProps<Data>): ReactNode {
  if (query.data !== undefined) return children(query.data);
  if (!query.error) return <Loading />;
  const retry = !hasStatus(query.error, 404) && (
    <Button size="small" onClick={() => query.refetch()}>
      {t.retry}
    </Button>
  );
  return <ErrorNotice error={query.error} action={retry} />;
}

/** The button that loads the next page of a list from `usePagedList`. */
export function ShowMore({ query }: { query: UseInfiniteQueryResult<unknown> }): ReactNode {
  if (!query.hasNextPage) return null;
  return (
    <div className="grid justify-center gap-2 py-2">
      {query.isFetchNextPageError && <ErrorNotice error={query.error} />}
      <Button busy={query.isFetchingNextPage} onClick={() => query.fetchNextPage()}>
        {t.more}
      </Button>
    </div>
  );
}
