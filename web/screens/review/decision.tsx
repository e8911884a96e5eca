import { Check, FlaskConical, MessageSquare, Wrench, X } from "lucide-react";
import { type ReactNode, useRef, useState } from "react";
import { Link } from "wouter";
import type { Review, ReviewDecision } from "../../../workers/contract/market/reviews.ts";
import { invalidateAfter, MARKET_COLLECTIONS } from "../../api/cache.ts";
import { callApi } from "../../api/client.ts";
import { userStorageKey } from "../../api/session.ts";
import { chatPath, listingPath } from "../../app/paths.ts";
import { readStored, writeStored } from "../../storage.ts";
import { Button, buttonClass } from "../../ui/button.tsx";
import { Field, Textarea } from "../../ui/forms/field.tsx";
import { useSubmit } from "../../ui/forms/submit.ts";
import { Section } from "../../ui/layout/page.tsx";
import { toastError } from "../../ui/overlays/toast.tsx";
import { ErrorNotice, Notice } from "../../ui/status/notice.tsx";
import { t } from "./messages.ts";

export function TrialSection({ review: { id, server, trying } }: { review: Review }): ReactNode {
  const toggle = useSubmit({
    mutationFn: () =>
      invalidateAfter(
        callApi(trying ? "DELETE /reviews/{id}/trial" : "PUT /reviews/{id}/trial", { params: { id } }),
        ...MARKET_COLLECTIONS,
      ),
  });
  return (
    <Section title={t.trial} description={trying ? t.tryingHint : t.trialHint}>
      <div className="flex flex-wrap gap-2">
        <Button icon={trying ? undefined : FlaskConical} busy={toggle.isPending} onClick={() => toggle.mutate()}>
          {trying ? t.stopTrying : t.try}
        </Button>
        {trying && (
          <>
            <Link href={listingPath(server)} className={buttonClass()}>
              <Wrench />
              {t.callTools}
            </Link>
            <Link href={chatPath(server)} className={buttonClass()}>
              <MessageSquare />
              {t.chat}
            </Link>
          </>
        )}
      </div>
      <ErrorNotice error={toggle.error} />
    </Section>
  );
}

export function DecisionForm({ review }: { review: Review }): ReactNode {
  // The note is kept in browser storage, because the reviewer leaves this page to try the server.
  const noteKey = userStorageKey("review", review.id);
  const [note, setNote] = useState(() => readStored(noteKey) ?? "");
  const [noteMissing, setNoteMissing] = useState(false);
  const noteBox = useRef<HTMLTextAreaElement>(null);
  const decide = useSubmit({
    mutationFn: (decision: ReviewDecision["decision"]) =>
      invalidateAfter(
        callApi("POST /reviews/{id}/decision", { params: { id: review.id }, body: { decision, note } }),
        ...MARKET_COLLECTIONS,
      ),
    onSuccess: () => writeStored(noteKey, ""),
    // The error is shown as a toast, because this form is already unmounted if another reviewer decided first.
    onError: toastError,
  });

  function updateNote(text: string): void {
    setNote(text);
    setNoteMissing(false);
    writeStored(noteKey, text);
  }

  function send(decision: ReviewDecision["decision"]): void {
    if (decision === "reject" && !note.trim()) {
      setNoteMissing(true);
      noteBox.current?.focus();
    } else decide.mutate(decision);
  }

  const sending = decide.isPending ? decide.variables : undefined;
  return (
    <Section title={t.decision}>
      {review.serverStatus === "suspended" && <Notice tone="warn">{t.liftsSuspension}</Notice>}
      <Field label={t.note} hint={t.noteHint} error={noteMissing ? t.noteMissing : undefined}>
        <Textarea
          ref={noteBox}
          maxLength={2000}
          className="min-h-24"
          value={note}
          onChange={({ target }) => updateNote(target.value)}
        />
      </Field>
      <div className="flex flex-wrap gap-2">
        <Button variant="primary" icon={Check} busy={sending === "approve"} onClick={() => send("approve")}>
          {t.approve}
        </Button>
        <Button variant="danger" icon={X} busy={sending === "reject"} onClick={() => send("reject")}>
          {t.reject}
        </Button>
      </div>
    </Section>
  );
}
