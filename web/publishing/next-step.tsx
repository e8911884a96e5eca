import { Cable, Send } from "lucide-react";
import type { ReactNode } from "react";
import { movableKeys } from "../../workers/contract/credentials/url-keys.ts";
import type { ServerSummary } from "../../workers/contract/market/servers.ts";
import { invalidateAfter, MARKET_COLLECTIONS } from "../api/cache.ts";
import { callApi } from "../api/client.ts";
import { StatusBadge } from "../servers/facts.tsx";
import { Button } from "../ui/button.tsx";
import { useSubmit } from "../ui/forms/submit.ts";
import { toastError } from "../ui/overlays/toast.tsx";
import { Badge, type Tone } from "../ui/status/notice.tsx";
import { NEXT_STEPS, t } from "./messages.ts";
import { canRequestReview, getPublicationStatus, type PublicationStatus } from "./publication-status.ts";
import { ReviewerNote } from "./reviewer-note.tsx";

const TONES: Record<PublicationStatus, Tone> = {
  linked: "good",
  unlinked: "warn",
  pending: "accent",
  pending_older: "accent",
  suspended: "bad",
  unconnected: "warn",
  blocked: "warn",
  rejected: "warn",
  drifted: "warn",
  draft: "neutral",
  team_draft: "neutral",
  changed: "neutral",
  offline: "warn",
  current: "good",
};

export function PublicationBadges({ server }: { server: ServerSummary }): ReactNode {
  const publicationStatus = getPublicationStatus(server);
  const label = t.badges[publicationStatus];
  return (
    <>
      <StatusBadge status={server.status} />
      {label && (
        <Badge tone={TONES[publicationStatus]} icon={publicationStatus.endsWith("linked") ? Cable : undefined}>
          {label}
        </Badge>
      )}
      {movableKeys(server.url).length > 0 && <Badge tone="warn">{t.keyToReplace}</Badge>}
    </>
  );
}

/** Shows what the owner can do next, and what a reviewer last told them to change. */
export function NextStep({ server }: { server: ServerSummary }): ReactNode {
  const rejection = server.review?.status === "rejected" && server.review.note;
  const note = [...new Set([server.suspensionNote, rejection])].filter(Boolean).join("\n\n");
  return (
    <div className="grid gap-1.5">
      <p>{NEXT_STEPS[getPublicationStatus(server)]}</p>
      {note && <p className="text-xs text-muted">{t.reviewersNote}</p>}
      <ReviewerNote text={note} />
    </div>
  );
}

/** Asks for a review, or withdraws the pending one. It stays one button, so that it keeps the focus. */
export function ReviewButton({ server, size }: { server: ServerSummary; size?: "small" }): ReactNode {
  const canRequest = canRequestReview(server);
  const params = { slug: server.slug };
  const send = useSubmit({
    mutationFn: (ask: boolean) =>
      invalidateAfter(
        callApi(ask ? "POST /servers/{slug}/review" : "DELETE /servers/{slug}/review", { params }),
        ...MARKET_COLLECTIONS,
      ),
    onError: toastError,
  });
  if (!canRequest && server.review?.status !== "pending") return null;
  return (
    <Button
      size={size}
      variant={canRequest && !size ? "primary" : "secondary"}
      icon={canRequest ? Send : undefined}
      busy={send.isPending}
      onClick={() => send.mutate(canRequest)}
    >
      {canRequest ? t.ask : t.withdraw}
    </Button>
  );
}
