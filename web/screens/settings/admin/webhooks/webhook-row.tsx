import { Send } from "lucide-react";
import { type ReactNode, useEffect } from "react";
import type { Delivery, Webhook } from "../../../../../workers/contract/activity/webhooks.ts";
import { invalidateAfter } from "../../../../api/cache.ts";
import { callApi } from "../../../../api/client.ts";
import { usePagedList } from "../../../../api/pagination.ts";
import { actionName } from "../../../../i18n/audit-actions.ts";
import { formatTime } from "../../../../i18n/format.ts";
import { Button } from "../../../../ui/button.tsx";
import { useSubmit } from "../../../../ui/forms/submit.ts";
import { Disclosure } from "../../../../ui/layout/disclosure.tsx";
import { ListRow } from "../../../../ui/layout/rows.tsx";
import { ConfirmButton } from "../../../../ui/overlays/confirm-button.tsx";
import { Badge, ErrorNotice, Notice } from "../../../../ui/status/notice.tsx";
import { QueryView, ShowMore } from "../../../../ui/status/states.tsx";
import { Explained } from "../../../../ui/text/explained.tsx";
import { t } from "./messages.ts";

const REFRESH_MS = 5000;
const TONES = { pending: "warn", delivered: "good", failed: "bad" } as const;

export function WebhookRow({ webhook, onDelete }: { webhook: Webhook; onDelete: () => Promise<void> }): ReactNode {
  const { id, url, format, actions } = webhook;
  const test = useSubmit({
    mutationFn: () => invalidateAfter(callApi("POST /webhooks/{id}/test", { params: { id } }), "/deliveries"),
  });
  return (
    <ListRow
      title={<span className="font-mono text-xs">{url}</span>}
      facts={[t.formats[format], actions?.map(actionName).join(", ") ?? t.everyAction]}
      actions={
        <>
          <Button size="small" icon={Send} busy={test.isPending} onClick={() => test.mutate()}>
            {t.test}
          </Button>
          <ConfirmButton
            size="small"
            danger
            label={t.delete}
            title={t.deleteTitle}
            description={t.deleteHint}
            action={onDelete}
          />
        </>
      }
    >
      <ErrorNotice error={test.error} />
      {test.data && (
        <Notice tone={TONES[test.data.status]}>
          {test.data.error ? <Explained of={test.data.error} /> : t.testDelivered}
        </Notice>
      )}
      <Disclosure summary={t.deliveries}>
        <Deliveries id={id} />
      </Disclosure>
    </ListRow>
  );
}

function Deliveries({ id }: { id: string }): ReactNode {
  const deliveries = usePagedList("/deliveries", "GET /webhooks/{id}/deliveries", { params: { id } });
  const { refetch } = deliveries;
  useEffect(() => {
    const timer = setInterval(() => document.hidden || refetch({ cancelRefetch: false }), REFRESH_MS);
    return () => clearInterval(timer);
  }, [refetch]);
  return (
    <>
      <QueryView query={deliveries}>
        {(items) =>
          items.length === 0 ? (
            <p className="text-muted">{t.noDeliveries}</p>
          ) : (
            <ul className="divide-y">
              {items.map((delivery) => (
                <DeliveryRow key={delivery.id} delivery={delivery} />
              ))}
            </ul>
          )
        }
      </QueryView>
      <ShowMore query={deliveries} />
    </>
  );
}

function DeliveryRow({ delivery }: { delivery: Delivery }): ReactNode {
  const { action, at, status, attempts, nextAttemptAt, error } = delivery;
  const facts = [formatTime(at), t.attempts(attempts), nextAttemptAt && t.nextAttempt(formatTime(nextAttemptAt))];
  return (
    <li className="grid gap-0.5 py-2">
      <p className="flex flex-wrap items-center gap-2">
        {action === "webhook.test" ? t.testMessage : actionName(action)}
        <Badge tone={TONES[status]}>{t.statuses[status]}</Badge>
      </p>
      <p className="text-xs text-muted">{facts.filter(Boolean).join(" · ")}</p>
      {error && (
        <p className="text-xs text-muted">
          <Explained of={error} />
        </p>
      )}
    </li>
  );
}
