import { CircleAlert, CircleCheck, Info, type LucideIcon, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { type DisplayableError, localizeError } from "../../i18n/errors.ts";
import { classNames } from "../class-names.ts";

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
  if (!error) return null;
  const { message, hint, detail } = localizeError(error);
  return (
    <Notice tone={tone} action={action}>
      <p className="font-medium">{message}</p>
      {hint && <p>{hint}</p>}
      {detail && (
        <p lang="en" className="text-xs text-muted">
          {detail}
        </p>
      )}
    </Notice>
  );
}
