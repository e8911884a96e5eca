import { UnfoldVertical } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { Diff, FieldDiff } from "../../workers/contract/servers.ts";
import { Button } from "../ui/button.tsx";
import { classes } from "../ui/classes.ts";
import { Disclosure } from "../ui/disclosure.tsx";
import { Badge, Notice } from "../ui/notice.tsx";
import { type Fold, type Line, linesOf, splitHidden } from "./lines.ts";
import { FIELDS, t } from "./messages.ts";

const TONES = { added: "good", removed: "bad", changed: "warn" } as const;

/** With more tools than this, they start closed. */
const MOST_OPEN = 12;

export function DiffView({ diff: { fields, tools } }: { diff: Diff }): ReactNode {
  const [allOpen, setAllOpen] = useState(tools.length <= MOST_OPEN);
  if (fields.length + tools.length === 0) return <Notice>{t.same}</Notice>;
  const counts = Map.groupBy(tools, ({ change }) => change);
  return (
    <div className="grid gap-3">
      <p className="flex flex-wrap items-center gap-1.5 empty:hidden">
        {[...counts].map(([change, changed]) => (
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
        <Change summary={<span className="text-sm text-ink">{t.listing}</span>} fields={fields} open />
      )}
      {tools.map(({ name, change, fields }, index) => (
        <Change
          key={`${index} ${name} ${allOpen}`}
          summary={
            <>
              <code className="mr-1 text-[13px] font-semibold text-ink">
                <Revealed text={name} />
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

function Change({ summary, fields, open }: { summary: ReactNode; fields: FieldDiff[]; open: boolean }): ReactNode {
  // What a person can read comes before the schemas.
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
      <dt className="pt-1 text-xs text-muted">{FIELDS.get(field.field) ?? field.field}</dt>
      <dd
        className={classes(
          "overflow-hidden rounded-md border",
          field.format === "json" ? "font-mono text-xs/5" : "leading-6",
        )}
      >
        {linesOf(field).map((line, index) =>
          "folded" in line ? <Folded key={index} {...line} /> : <DiffLine key={index} {...line} />,
        )}
      </dd>
    </>
  );
}

const LINES = {
  same: { Text: "div", sign: "", fill: "", mark: "" },
  added: { Text: "ins", sign: "+", fill: "bg-good-soft", mark: "bg-good/25" },
  removed: { Text: "del", sign: "−", fill: "bg-bad-soft", mark: "bg-bad/25" },
} as const;

function DiffLine({ kind, parts }: Line): ReactNode {
  const { Text, sign, fill, mark } = LINES[kind];
  return (
    <div className={classes("flex pr-2", fill)}>
      <span className="w-6 shrink-0 text-center font-mono text-muted select-none">{sign}</span>
      <Text className="whitespace-pre-wrap no-underline">
        {parts.map((part, index) => (
          <span key={index} className={classes(part.kind !== "same" && mark)}>
            <Revealed text={part.text} />
          </span>
        ))}
      </Text>
    </div>
  );
}

function Folded({ folded }: Fold): ReactNode {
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
      {open && folded.map((line, index) => <DiffLine key={index} {...line} />)}
    </>
  );
}

/** A reviewer must see all that a model will read, so an invisible character is shown as its code point. */
function Revealed({ text }: { text: string }): ReactNode {
  return splitHidden(text).map((piece, index) =>
    index % 2 === 0 ? (
      piece
    ) : (
      <code key={index} title={t.hidden} className="mx-px rounded bg-warn px-1 text-[11px] text-surface">
        U+{piece.codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0")}
      </code>
    ),
  );
}
