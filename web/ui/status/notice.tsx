import { CircleAlert, CircleCheck, Info, type LucideIcon, TriangleAlert } from "lucide-react";
import { type ReactNode, useLayoutEffect, useRef, useState } from "react";
import { Link } from "wouter";
import type { FieldError } from "../../../workers/contract/errors.ts";
import { quotaPath } from "../../app/paths.ts";
import { type DisplayableError, useErrorText } from "../../i18n/errors.ts";
import { classNames } from "../class-names.ts";
import { findControl, setRefusal } from "../forms/refusals.ts";
import { t } from "../messages.ts";
import { Explained } from "../text/explained.tsx";

const TONES = {
  neutral: { icon: Info, text: "text-muted", fill: "bg-sunken" },
  accent: { icon: Info, text: "text-accent", fill: "bg-accent-soft" },
  good: { icon: CircleCheck, text: "text-good", fill: "bg-good-soft" },
  warn: { icon: TriangleAlert, text: "text-warn", fill: "bg-warn-soft" },
  bad: { icon: CircleAlert, text: "text-bad", fill: "bg-bad-soft" },
};

export type Tone = keyof typeof TONES;

interface BadgeProps {
  tone?: Tone;
  icon?: LucideIcon;
  children: ReactNode;
}

export function Badge({ tone = "neutral", icon: Icon, children }: BadgeProps): ReactNode {
  const { text, fill } = TONES[tone];
  const shape = "inline-flex h-5 max-w-full shrink-0 items-center gap-1 rounded px-1.5 font-sans text-xs font-medium";
  return (
    <span className={classNames(shape, text, fill)}>
      {Icon && <Icon className="size-3" />}
      <span className="truncate">{children}</span>
    </span>
  );
}

interface NoticeProps {
  tone?: Tone;
  action?: ReactNode;
  children: ReactNode;
}

export function Notice({ tone = "neutral", action, children }: NoticeProps): ReactNode {
  const { icon: Icon, text, fill } = TONES[tone];
  return (
    <div
      role={tone === "bad" ? "alert" : "status"}
      className={classNames("flex flex-wrap items-center gap-2 rounded-lg px-3 py-2.5", fill)}
    >
      <div className="flex flex-1 basis-72 gap-2">
        <Icon className={classNames("mt-0.5", text)} />
        <div className="grid flex-1 gap-0.5">{children}</div>
      </div>
      {action}
    </div>
  );
}

interface ErrorNoticeProps extends Omit<NoticeProps, "children"> {
  error: DisplayableError | null | undefined;
}

/** Shows an error in the user's language. It renders nothing without one, so a form can include it unconditionally. */
export function ErrorNotice({ error, tone = "bad", action }: ErrorNoticeProps): ReactNode {
  const text = useErrorText(error);
  if (!error || !text) return null;
  const { fields, code } = error;
  // The message of such an error only joins those of its fields.
  const isOnlyFields = fields !== undefined && code === "invalid_request";
  return (
    <Notice tone={tone} action={action}>
      <p className="font-medium">{isOnlyFields ? t.fieldsRefused : text.message}</p>
      {!isOnlyFields && text.hint && <p>{text.hint}</p>}
      {error.reason === "quota_exceeded" && (
        <Link href={quotaPath(error.values)} className="link justify-self-start">
          {t.seeQuota}
        </Link>
      )}
      {fields && <RefusedFields fields={fields} listsRest={isOnlyFields} />}
    </Notice>
  );
}

/**
 * Shows each error at its field, in the form that holds the notice or stands beside it, and moves the focus to the
 * first. With `listsRest`, it lists the errors whose field is not on the screen.
 */
function RefusedFields({ fields, listsRest }: { fields: FieldError[]; listsRest: boolean }): ReactNode {
  const list = useRef<HTMLUListElement>(null);
  const [rest, setRest] = useState<FieldError[]>([]);
  useLayoutEffect(() => {
    const form = list.current?.closest("form, :has(> form)");
    const controls = fields.map(({ field }) => form && findControl(form, field));
    // In reverse, so that a field with several errors shows its first.
    for (const [index, control] of [...controls.entries()].reverse())
      if (control) setRefusal(control.id, fields[index]);
    setRest(fields.filter((_, index) => !controls[index]));
    const first = controls.find(Boolean);
    first?.focus();
    first?.scrollIntoView({ block: "center" });
    return () => {
      for (const control of controls) if (control) setRefusal(control.id, undefined);
    };
  }, [fields]);
  return (
    <ul ref={list} className="empty:hidden">
      {listsRest &&
        rest.map((error, index) => (
          <li key={index}>
            <code>{error.field}</code>: <Explained of={error} />
          </li>
        ))}
    </ul>
  );
}
