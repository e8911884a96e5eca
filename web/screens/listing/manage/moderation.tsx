import type { ReactNode } from "react";
import { useLocation } from "wouter";
import type { Server } from "../../../../workers/contract/market/servers.ts";
import { dropListingQueries } from "../../../api/cache.ts";
import { callApi } from "../../../api/client.ts";
import { t as publishing } from "../../../publishing/messages.ts";
import { ReinstateButton } from "../../../publishing/reinstate-button.tsx";
import { ReviewLogSection } from "../../../publishing/review-log.tsx";
import { Findings } from "../../../servers/findings.tsx";
import { useDraft } from "../../../ui/forms/draft.ts";
import { Field, Textarea } from "../../../ui/forms/field.tsx";
import { Section } from "../../../ui/layout/page.tsx";
import { ListRow } from "../../../ui/layout/rows.tsx";
import { ConfirmButton } from "../../../ui/overlays/confirm-button.tsx";
import { t } from "./messages.ts";

/** A listing's tab for reviewers. */
export default function ModerationTab({ server: { slug, name, status, findings } }: { server: Server }): ReactNode {
  const [, navigate] = useLocation();
  const draft = useDraft(`suspend.${slug}`);

  async function suspendWith(note: string): Promise<void> {
    await callApi("POST /servers/{slug}/suspend", { params: { slug }, body: { note } });
    navigate("/reviews/suspended");
    await dropListingQueries();
  }

  const suspend = (
    <ConfirmButton
      danger
      label={t.suspend}
      title={t.suspendTitle(name)}
      description={t.suspendHint}
      draft={draft}
      action={(field) => suspendWith(field("note"))}
    >
      <Field label={t.note}>
        <Textarea name="note" required maxLength={2000} className="min-h-20" />
      </Field>
    </ConfirmButton>
  );
  return (
    <div className="grid max-w-3xl gap-8">
      {status === "published" && (
        <ul className="card">
          <ListRow title={t.isPublished} facts={[t.suspendHint]} actions={suspend} />
        </ul>
      )}
      {status === "suspended" && (
        <ul className="card">
          <ListRow
            title={publishing.actions.suspended}
            facts={[publishing.reinstateHint]}
            actions={<ReinstateButton slug={slug} name={name} />}
          />
        </ul>
      )}
      {findings.length > 0 && (
        <Section title={t.findings}>
          <Findings findings={findings} />
        </Section>
      )}
      <ReviewLogSection slug={slug} />
    </div>
  );
}
