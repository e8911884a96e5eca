import type { ReactNode } from "react";
import { Link, useLocation } from "wouter";
import type { Server, ServerChanges } from "../../../../workers/contract/market/servers.ts";
import { withQuery } from "../../../../workers/contract/routes/calls.ts";
import { invalidateAfter, MARKET_COLLECTIONS } from "../../../api/cache.ts";
import { callApi } from "../../../api/client.ts";
import { listingPath } from "../../../app/paths.ts";
import { t as publishing } from "../../../publishing/messages.ts";
import { NextStep, PublicationBadges, ReviewButton } from "../../../publishing/next-step.tsx";
import { canRequestReview, isLinked } from "../../../publishing/publication-status.ts";
import { ReviewLogSection } from "../../../publishing/review-log.tsx";
import { DeleteServerButton } from "../../../servers/delete-server-button.tsx";
import { AuthFields, readAuth } from "../../../servers/fields/auth.tsx";
import { ListingFields, readListingFields } from "../../../servers/fields/listing.tsx";
import { ProtocolField, toPinnedProtocol } from "../../../servers/fields/protocol.tsx";
import { Findings } from "../../../servers/findings.tsx";
import { t as servers } from "../../../servers/messages.ts";
import { buttonClass } from "../../../ui/button.tsx";
import { useDraft } from "../../../ui/forms/draft.ts";
import { Field, Form, Input } from "../../../ui/forms/field.tsx";
import { FormFooter } from "../../../ui/forms/form-footer.tsx";
import { useSubmit } from "../../../ui/forms/submit.ts";
import { Section } from "../../../ui/layout/page.tsx";
import { ListRow } from "../../../ui/layout/rows.tsx";
import { ConfirmButton } from "../../../ui/overlays/confirm-button.tsx";
import { t } from "./messages.ts";

export default function ManageTab({ server }: { server: Server }): ReactNode {
  return (
    <div className="grid items-start gap-x-10 gap-y-8 lg:grid-cols-[1fr_20rem]">
      <div className="grid gap-8">
        <Publication server={server} />
        {server.findings.length > 0 && (
          <Section title={t.findings} description={t.findingsHint}>
            <Findings findings={server.findings} />
          </Section>
        )}
        <Section title={t.edit} description={t.editHint}>
          <EditForm server={server} />
        </Section>
        <DangerZone server={server} />
      </div>
      <ReviewLogSection slug={server.slug} />
    </div>
  );
}

function Publication({ server }: { server: Server }): ReactNode {
  const { slug, revision, approvedRevision, review } = server;
  return (
    <Section title={t.publication}>
      <div className="card grid gap-3 p-4">
        <div role="status" className="grid gap-2">
          <p className="flex flex-wrap gap-1.5">
            <PublicationBadges server={server} />
          </p>
          <NextStep server={server} />
        </div>
        <div className="flex flex-wrap gap-2 empty:hidden">
          <ReviewButton server={server} />
          {review?.status === "pending" && canRequestReview(server) && (
            <ConfirmButton
              label={publishing.withdraw}
              title={publishing.withdraw}
              action={() =>
                invalidateAfter(callApi("DELETE /servers/{slug}/review", { params: { slug } }), ...MARKET_COLLECTIONS)
              }
            />
          )}
          {review?.status === "pending" && (
            <Link href={`/reviews/${review.id}`} className={buttonClass()}>
              {t.openReview}
            </Link>
          )}
          {approvedRevision !== null && approvedRevision !== revision && (
            <Link
              href={withQuery(`${listingPath(slug)}/revisions`, { from: approvedRevision })}
              className={buttonClass()}
            >
              {t.sinceApproval}
            </Link>
          )}
        </div>
      </div>
    </Section>
  );
}

function EditForm({ server }: { server: Server }): ReactNode {
  const draft = useDraft(`server.${server.slug}`);
  const save = useSubmit({
    draft,
    async mutationFn(changes: ServerChanges) {
      if (Object.keys(changes).length === 0) return server;
      return invalidateAfter(
        callApi("PATCH /servers/{slug}", { params: { slug: server.slug }, body: changes }),
        ...MARKET_COLLECTIONS,
      );
    },
  });
  const linked = isLinked(server);

  function submit(field: (name: string) => string): void {
    save.mutate(
      draft.onlyChanged({
        ...readListingFields(field),
        ...readAuth(field),
        url: field("url").trim() || undefined,
        pinnedProtocol: toPinnedProtocol(field("pinnedProtocol")),
      }),
    );
  }

  return (
    <Form draft={draft} className="card grid gap-4 p-4" onSubmit={submit}>
      <ListingFields initial={server} />
      <Field label={t.url} hint={linked ? t.linkedUrlHint : t.urlHint} className="border-t pt-4">
        <Input
          name="url"
          secret
          defaultValue={linked ? "" : server.url}
          required={!linked}
          inputMode="url"
          className="font-mono"
        />
      </Field>
      <ProtocolField initial={server.pinnedProtocol} />
      <AuthFields
        initial={server.auth}
        url={draft.edits.get("url") ?? server.url}
        slug={server.slug}
        hasClientSecret={server.hasClientSecret}
      />
      <FormFooter draft={draft} submit={save} label={t.save} saved={save.data && t.saved(save.data.revision)} />
    </Form>
  );
}

function DangerZone({ server: { slug, name, status } }: { server: Server }): ReactNode {
  const [, navigate] = useLocation();

  const unpublish = (
    <ConfirmButton
      danger
      label={t.unpublish}
      title={t.unpublishTitle(name)}
      description={t.unpublishHint}
      action={() =>
        invalidateAfter(callApi("POST /servers/{slug}/unpublish", { params: { slug } }), ...MARKET_COLLECTIONS)
      }
    />
  );
  const deleteButton = (
    <DeleteServerButton server={{ slug, name }} onDeleted={() => navigate("/mine", { replace: true })} />
  );
  return (
    <ul className="card divide-y">
      {status === "published" && <ListRow title={t.unpublishRow} facts={[t.unpublishHint]} actions={unpublish} />}
      <ListRow title={t.deleteRow} facts={[servers.deleteHint]} actions={deleteButton} />
    </ul>
  );
}
