import { Download, ListChecks, Pencil, Plus, Trash2, TriangleAlert } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { TestCase } from "../../workers/contract/market/evals.ts";
import type { Server } from "../../workers/contract/market/servers.ts";
import { apiUrl } from "../../workers/contract/routes/calls.ts";
import { invalidate } from "../api/cache.ts";
import { callApi } from "../api/client.ts";
import { Button, buttonClass, IconButton } from "../ui/button.tsx";
import { Section } from "../ui/layout/page.tsx";
import { ConfirmDialog, Dialog } from "../ui/overlays/dialog.tsx";
import { Badge } from "../ui/status/notice.tsx";
import { EmptyState } from "../ui/status/states.tsx";
import { CopyLine } from "../ui/text/copy.tsx";
import { CaseForm } from "./case-form.tsx";
import { ExpectationLine } from "./expectation-line.tsx";
import { t } from "./messages.ts";
import { TESTS_COLLECTION } from "./queries.ts";

export function CaseList({ server, cases }: { server: Server; cases: TestCase[] }): ReactNode {
  const [adding, setAdding] = useState(false);
  const close = (): void => setAdding(false);
  const add = (
    <Button size="small" icon={Plus} onClick={() => setAdding(true)}>
      {t.addCase}
    </Button>
  );
  return (
    <Section title={t.cases} actions={add}>
      {cases.length === 0 ? (
        <div className="card">
          <EmptyState icon={ListChecks} title={t.noCases}>
            {t.noCasesHint}
          </EmptyState>
        </div>
      ) : (
        <ul aria-label={t.cases} className="card divide-y">
          {cases.map((testCase) => (
            <CaseRow key={testCase.id} server={server} testCase={testCase} />
          ))}
        </ul>
      )}
      {cases.length > 0 && <CasesFile slug={server.slug} />}
      {adding && (
        <Dialog title={t.addCase} onClose={close}>
          <CaseForm
            server={server}
            initial={{ prompt: "", expected: { type: "any" } }}
            draftName={server.slug}
            onSaved={close}
          />
        </Dialog>
      )}
    </Section>
  );
}

function CasesFile({ slug }: { slug: string }): ReactNode {
  const href = apiUrl("GET /servers/{slug}/tests/export", { params: { slug } });
  return (
    <div className="grid gap-2">
      <div className="flex flex-wrap items-center gap-2">
        <p className="flex-1 basis-40 text-xs text-muted">{t.exportHint}</p>
        <a href={href} download className={buttonClass({ size: "small" })}>
          <Download />
          {t.exportCases}
        </a>
      </div>
      <CopyLine text={`madang test ${slug} --cases ${slug}.cases.yaml`} />
    </div>
  );
}

function CaseRow({ server, testCase }: { server: Server; testCase: TestCase }): ReactNode {
  const { id, prompt, expected, starter, toolMissing } = testCase;
  const [open, setOpen] = useState<"edit" | "delete">();
  const close = (): void => setOpen(undefined);
  async function remove(): Promise<void> {
    await callApi("DELETE /servers/{slug}/tests/cases/{id}", { params: { slug: server.slug, id } });
    await invalidate(TESTS_COLLECTION);
  }
  return (
    <li className="flex items-start gap-0.5 py-2 pr-2 pl-3">
      <div className="grid flex-1 gap-0.5 pt-1">
        <p className="line-clamp-3">{prompt}</p>
        <ExpectationLine expected={expected}>
          {starter && <Badge>{t.starter}</Badge>}
          {toolMissing && (
            <Badge tone="warn" icon={TriangleAlert}>
              {t.toolMissing}
            </Badge>
          )}
        </ExpectationLine>
      </div>
      <IconButton icon={Pencil} label={t.editCase} onClick={() => setOpen("edit")} />
      {!starter && <IconButton icon={Trash2} label={t.deleteCase} onClick={() => setOpen("delete")} />}
      {open === "edit" && (
        <Dialog title={t.editCase} onClose={close}>
          <CaseForm
            server={server}
            initial={testCase}
            replaces={starter ? undefined : id}
            draftName={`${server.slug}.${id}`}
            onSaved={close}
          />
        </Dialog>
      )}
      {open === "delete" && (
        <ConfirmDialog
          title={t.deleteCase}
          description={prompt}
          confirmLabel={t.delete}
          action={remove}
          onClose={close}
        />
      )}
    </li>
  );
}
