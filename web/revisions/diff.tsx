import { UnfoldVertical } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { Diff, FieldDiff } from "../../workers/contract/servers.ts";
import { Button } from "../ui/button.tsx";
import { classNames } from "../ui/class-names.ts";
import { Disclosure } from "../ui/layout/disclosure.tsx";
import { Badge, Notice } from "../ui/status/notice.tsx";
import { type DiffLine, type FoldedLines, splitInvisible, toDiffLines } from "./lines.ts";
import { FIELD_LABELS, t } from "./messages.ts";

const TONES = { added: "good", removed: "bad", changed: "warn" } as const;

/** When more tools than this have changed, their cards start collapsed. */
const MAX_EXPANDED_TOOLS = 12;

export function DiffView({ diff: { fields, tools } }: { diff: Diff }): ReactNode {
  const [allOpen, setAllOpen] = useState(tools.length <= MAX_EXPANDED_TOOLS);
  if (fields.length + tools.length === 0) return <Notice>{t.same}</Notice>;
  const toolsByChange = Map.groupBy(tools, ({ change }) => change);
  return (
    <div className="grid gap-3">
      <p className="flex flex-wrap items-center gap-1.5 empty:hidden">
        {[...toolsByChange].map(([change, changed]) => (
          <Badge key={change} tone={TONES[change]}>
            {t.toolsThat[change](changed.length)}
          </Badge>
        ))}
        {tools.length > 1 && (
          <Button size="small" variant="ghost" className="ml-auto" onClick={() => setAllOpen(!allOpen)}>
            {allOpen ? t.collapseAll : t.expandAll}
          </Button>
        )}
      </p>
      {fields.length > 0 && (
        <ChangeCard summary={<span className="text-sm text-ink">{t.listing}</span>} fields={fields} open />
      )}
      {tools.map(({ name, change, fields }, index) => (
        <ChangeCard
          key={`${index} ${name} ${allOpen}`}
          summary={
            <>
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

/** A reviewer must see all that a model will read, so an invisible character is shown as its code point. */
function TextWithInvisibles({ text }: { text: string }): ReactNode {
  return splitInvisible(text).map((piece, index) =>
    index % 2 === 0 ? (
      piece
    ) : (
      <code key={index} title={t.hidden} className="mx-px rounded bg-warn px-1 text-[11px] text-surface">
        U+{piece.codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0")}
      </code>
    ),
  );
}
