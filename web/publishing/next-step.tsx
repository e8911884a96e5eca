import { useMutation } from "@tanstack/react-query";
import { Cable, Send } from "lucide-react";
import type { ReactNode } from "react";
import type { ServerSummary } from "../../workers/contract/servers.ts";
import { changing, MARKET } from "../api/changes.ts";
import { api } from "../api/client.ts";
import { StatusBadge } from "../servers/facts.tsx";
import { Button } from "../ui/button.tsx";
import { Badge, type Tone } from "../ui/notice.tsx";
import { toastError } from "../ui/toast.tsx";
import { STEPS, t } from "./messages.ts";
import { Note } from "./note.tsx";
import { canAskForReview, type Standing, standingOf } from "./standing.ts";

const TONES: Record<Standing, Tone> = {
  linked: "good",
  unlinked: "warn",
  pending: "accent",
  outrun: "accent",
  suspended: "bad",
  unconnected: "warn",
  blocked: "warn",
  rejected: "warn",
  drifted: "warn",
  draft: "neutral",
  changed: "neutral",
  offline: "warn",
  current: "good",
};

export function StandingBadges({ server }: { server: ServerSummary }): ReactNode {
  const standing = standingOf(server);
  const label = t.badges[standing];
  return (
    <>
      <StatusBadge status={server.status} />
      {label && (
        <Badge tone={TONES[standing]} icon={standing.endsWith("linked") ? Cable : undefined}>
          {label}
        </Badge>
      )}
    </>
  );
}

/** What the owner can do next, and what a reviewer last told them to change. */
export function NextStep({ server }: { server: ServerSummary }): ReactNode {
  const rejection = server.review?.status === "rejected" && server.review.note;
  const note = [...new Set([server.suspensionNote, rejection])].filter(Boolean).join("\n\n");
  return (
    <div className="grid gap-1.5">
      <p>{STEPS[standingOf(server)]}</p>
      {note && <p className="text-xs text-muted">{t.reviewersNote}</p>}
      <Note text={note} />
    </div>
  );
}

/** Asks for a review, or withdraws the pending one. It stays one button, so that it keeps the focus. */
export function ReviewButton({ server, size }: { server: ServerSummary; size?: "small" }): ReactNode {
  const path = `/servers/${server.slug}/review`;
  const asking = canAskForReview(server);
  const send = useMutation({
    mutationFn: () => changing(asking ? api.post(path) : api.delete(path), ...MARKET),
    onError: toastError,
  });
  if (!asking && server.review?.status !== "pending") return null;
  return (
    <Button
      size={size}
      variant={asking && !size ? "primary" : "secondary"}
      icon={asking ? Send : undefined}
      busy={send.isPending}
      onClick={() => send.mutate()}
    >
      {asking ? t.ask : t.withdraw}
    </Button>
  );
}
