import type { ReactNode } from "react";
import { Link } from "wouter";
import type { Notification, NotificationPage } from "../../workers/contract/activity/notifications.ts";
import { invalidateAfter, MARKET_COLLECTIONS } from "../api/cache.ts";
import { callApi } from "../api/client.ts";
import { listingPath } from "../app/paths.ts";
import { formatRelative } from "../i18n/format.ts";
import { Button } from "../ui/button.tsx";
import { classNames } from "../ui/class-names.ts";
import { useSubmit } from "../ui/forms/submit.ts";
import { toastError } from "../ui/overlays/toast.tsx";
import { sentenceOf, t } from "./messages.ts";

interface NotificationListProps {
  page: NotificationPage;
  /** Called when one of the list's links is followed. */
  onFollow: () => void;
}

export default function NotificationList({ page, onFollow }: NotificationListProps): ReactNode {
  const markRead = useSubmit({
    // What a notification tells of has also outdated the pages that it leads to.
    mutationFn: (ids: string[] | undefined) =>
      invalidateAfter(callApi("POST /notifications/read", { body: { ids } }), "/notifications", ...MARKET_COLLECTIONS),
    onError: toastError,
  });

  function follow({ id, read }: Notification): void {
    if (!read) markRead.mutate([id]);
    onFollow();
  }

  return (
    <>
      <div className="flex h-10 items-center justify-between gap-2 border-b pr-1.5 pl-3">
        <h2 className="font-medium">{t.title}</h2>
        {page.unread > 0 && (
          <Button variant="ghost" size="small" busy={markRead.isPending} onClick={() => markRead.mutate(undefined)}>
            {t.markAll}
          </Button>
        )}
      </div>
      <ul className="max-h-96 overflow-y-auto p-1">
        {page.items.map((each) => (
          <li key={each.id}>
            <Link
              href={pathOf(each)}
              onClick={() => follow(each)}
              className="relative grid gap-0.5 rounded py-1.5 pr-2 pl-6 -outline-offset-2 hover:bg-sunken"
            >
              {!each.read && (
                <span className="absolute top-3.5 left-2 size-2 rounded-full bg-accent">
                  <span className="sr-only">{t.unread}</span>
                </span>
              )}
              <span className={classNames(!each.read && "font-medium")}>{sentenceOf(each)}</span>
              <time dateTime={each.at} className="text-xs text-muted">
                {formatRelative(each.at)}
              </time>
            </Link>
          </li>
        ))}
      </ul>
    </>
  );
}

function pathOf({ action, server }: Notification): string {
  return action === "review.requested" ? "/reviews" : listingPath(server);
}
