import { UnfoldVertical } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { Diff, FieldDiff } from "../../workers/contract/market/servers.ts";
import { t as servers } from "../servers/messages.ts";
import { Button } from "../ui/button.tsx";
import { classNames } from "../ui/class-names.ts";
import { Disclosure } from "../ui/layout/disclosure.tsx";
import { Badge, Notice } from "../ui/status/notice.tsx";
import { TextWithInvisibles } from "./invisibles.tsx";
import { type DiffLine, type FoldedLines, toDiffLines } from "./lines.ts";
import { FIELD_LABELS, t } from "./messages.ts";

const TONES = { added: "good", removed: "bad", changed: "warn" } as const;

const LISTS = ["tools", "prompts", "resourceTemplates", "apps"] as const;

/** When more items than this have changed, their cards start collapsed. */
const MAX_EXPANDED_ITEMS = 12;

export function DiffView({ diff }: { diff: Diff }): ReactNode {
  const items = LISTS.flatMap((list) => diff[list].map((item) => ({ ...item, list })));
  const [allOpen, setAllOpen] = useState(items.length <= MAX_EXPANDED_ITEMS);
  if (diff.fields.length + items.length === 0) return <Notice>{t.same}</Notice>;
  return (
    <div className="grid gap-3">
      <p className="flex flex-wrap items-center gap-1.5 empty:hidden">
        {LISTS.flatMap((list) =>
          [...Map.groupBy(diff[list], ({ change }) => change)].map(([change, changed]) => (
            <Badge key={`${list} ${change}`} tone={TONES[change]}>
              {`${servers[list](changed.length)} ${t.were[change]}`}
            </Badge>
          )),
        )}
        {items.length > 1 && (
          <Button size="small" variant="ghost" className="ml-auto" onClick={() => setAllOpen(!allOpen)}>
            {allOpen ? t.collapseAll : t.expandAll}
          </Button>
        )}
      </p>
      {diff.fields.length > 0 && (
        <ChangeCard summary={<span className="text-sm text-ink">{t.listing}</span>} fields={diff.fields} open />
      )}
      {items.map(({ list, name, change, fields }, index) => (
        <ChangeCard
          key={`${index} ${name} ${allOpen}`}
          summary={
            <>
              {list !== "tools" && <span className="shrink-0">{t.kinds[list]} </span>}
              <code className="mr-1 text-[13px] font-semibold text-ink">
                <TextWithInvisibles text={name} />
              </code>{" "}
              <Badge tone={TONES[change]}>{t.change[change]}</Badge>
            </>
          }
          fields={fields}
          open={allOpen}
        />
      ))}
    </div>
  );
}

function ChangeCard({ summary, fields, open }: { summary: ReactNode; fields: FieldDiff[]; open: boolean }): ReactNode {
  // Text fields are listed before JSON schemas.
  const ordered = fields.toSorted((a, b) => Number(a.format === "json") - Number(b.format === "json"));
  return (
    <div className="card px-3 py-2">
      <Disclosure summary={summary} defaultOpen={open}>
        <dl className="grid gap-x-3 gap-y-1 pb-1 lg:grid-cols-[7rem_1fr] lg:gap-y-2">
          {ordered.map((field) => (
            <FieldChange key={field.field} field={field} />
          ))}
        </dl>
      </Disclosure>
    </div>
  );
}

function FieldChange({ field }: { field: FieldDiff }): ReactNode {
  return (
    <>
      <dt className="pt-1 text-xs text-muted">{FIELD_LABELS.get(field.field) ?? field.field}</dt>
      <dd
        className={classNames(
          "overflow-hidden rounded-md border",
          field.format === "json" ? "font-mono text-xs/5" : "leading-6",
        )}
      >
        {toDiffLines(field).map((line, index) =>
          "folded" in line ? <FoldedLinesView key={index} {...line} /> : <DiffLineView key={index} {...line} />,
        )}
      </dd>
    </>
  );
}

const LINE_STYLES = {
  same: { Text: "div", sign: "", fill: "", mark: "" },
  added: { Text: "ins", sign: "+", fill: "bg-good-soft", mark: "bg-good/25" },
  removed: { Text: "del", sign: "−", fill: "bg-bad-soft", mark: "bg-bad/25" },
} as const;

function DiffLineView({ kind, parts }: DiffLine): ReactNode {
  const { Text, sign, fill, mark } = LINE_STYLES[kind];
  return (
    <div className={classNames("flex pr-2", fill)}>
      <span className="w-6 shrink-0 text-center font-mono text-muted select-none">{sign}</span>
      <Text className="whitespace-pre-wrap no-underline">
        {parts.map((part, index) => (
          <span key={index} className={classNames(part.kind !== "same" && mark)}>
            <TextWithInvisibles text={part.text} />
          </span>
        ))}
      </Text>
    </div>
  );
}

function FoldedLinesView({ folded }: FoldedLines): ReactNode {
  const [open, setOpen] = useState(false);
  return (
    <>
      <button
        type="button"
        aria-expanded={open}
        onClick={() => setOpen(!open)}
        className="flex h-6 w-full items-center gap-1 bg-sunken px-1.5 font-sans text-muted -outline-offset-2 hover:text-ink"
      >
        <UnfoldVertical className="size-3.5" />
        {t.unchangedLines(folded.length)}
      </button>
      {open && folded.map((line, index) => <DiffLineView key={index} {...line} />)}
    </>
  );
}
