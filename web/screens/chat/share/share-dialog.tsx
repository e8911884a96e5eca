import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { Link } from "wouter";
import type { Dialogue } from "../../../../workers/contract/chat/dialogues.ts";
import { toSharedRecord } from "../../../../workers/contract/chat/shared-content.ts";
import type { NewShare } from "../../../../workers/contract/chat/shares.ts";
import { invalidateAfter } from "../../../api/cache.ts";
import { callApi } from "../../../api/client.ts";
import { getAllPages } from "../../../api/pagination.ts";
import { useInstance } from "../../../api/session.ts";
import { CallCardsContext } from "../../../turns/cards/call-card.tsx";
import { Field, Form, Select } from "../../../ui/forms/field.tsx";
import { useSubmit } from "../../../ui/forms/submit.ts";
import { Dialog, DialogFooter } from "../../../ui/overlays/dialog.tsx";
import { Notice } from "../../../ui/status/notice.tsx";
import { QueryView } from "../../../ui/status/states.tsx";
import { CopyLine } from "../../../ui/text/copy.tsx";
import { t } from "./messages.ts";
import { SnapshotView } from "./snapshot.tsx";

/** Shows what a share of the dialogue would hold, and makes it. */
export default function ShareDialog({ dialogue, onClose }: { dialogue: Dialogue; onClose: () => void }): ReactNode {
  const params = { id: dialogue.id };
  const { market } = useInstance();
  const preview = useQuery({
    queryKey: ["share preview", dialogue.id],
    queryFn: async () =>
      (await getAllPages("GET /dialogues/{id}/records", { params })).map((record) => toSharedRecord(record)),
    // The preview must not change unnoticed. If the dialogue has, sharing is refused, and the preview is read again.
    staleTime: Number.POSITIVE_INFINITY,
    gcTime: 0,
  });
  const share = useSubmit({
    mutationFn: (body: NewShare) =>
      invalidateAfter(callApi("POST /dialogues/{id}/shares", { params, body }), "/shares", "share preview"),
  });
  const lastRecordId = preview.data?.at(-1)?.id;

  if (share.data) {
    return (
      <Dialog title={t.title} onClose={onClose}>
        <Notice tone="good">
          <p className="font-medium">{t.created}</p>
          <p>
            {t.audience}: {t.audiences[share.data.access]}
          </p>
        </Notice>
        <CopyLine text={share.data.url} />
        <Link href="/settings/shares" className="link self-start">
          {t.manage}
        </Link>
      </Dialog>
    );
  }
  return (
    <Dialog title={t.title} description={t.hint} onClose={onClose}>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: what scrolls must be reachable by keyboard */}
      <section tabIndex={0} aria-label={t.preview} className="card relative min-h-32 overflow-y-auto bg-canvas p-3">
        <p className="mb-3 font-semibold">{dialogue.title}</p>
        <CallCardsContext value={{ allOpen: true }}>
          <QueryView query={preview}>
            {(records) => (records.length > 0 ? <SnapshotView records={records} /> : <p>{t.empty}</p>)}
          </QueryView>
        </CallCardsContext>
      </section>
      <Form
        onSubmit={(field) =>
          share.mutate({ access: field("access") === "public" ? "public" : "members", lastRecordId })
        }
      >
        <Field label={t.audience}>
          <Select name="access" defaultValue="members">
            <option value="members">{t.audiences.members}</option>
            {market === "public" && <option value="public">{t.audiences.public}</option>}
          </Select>
        </Field>
        <DialogFooter label={t.create} submit={share} disabled={!lastRecordId} />
      </Form>
    </Dialog>
  );
}
