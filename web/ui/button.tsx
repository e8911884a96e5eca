import { LoaderCircle, type LucideIcon } from "lucide-react";
import type { ComponentProps, ReactNode } from "react";
import { classNames } from "./class-names.ts";

const VARIANTS = {
  primary: "bg-accent text-on-accent hover:bg-accent/90",
  secondary: "border border-edge/70 bg-surface hover:bg-sunken",
  ghost: "text-muted hover:bg-sunken hover:text-ink aria-pressed:bg-sunken aria-pressed:text-ink",
  danger: "border border-bad/40 bg-surface text-bad hover:bg-bad-soft",
};

const SIZES = { small: "h-7 gap-1 px-2 text-xs [&>svg]:size-3.5", medium: "h-8 gap-1.5 px-3" };

const BASE_CLASS = "inline-flex shrink-0 items-center justify-center rounded-md transition-colors disabled:opacity-50";

interface ButtonStyle {
  variant?: keyof typeof VARIANTS;
  size?: keyof typeof SIZES;
}

/** Returns a button's classes. A link uses them to look like a button. */
export function buttonClass({ variant = "secondary", size = "medium" }: ButtonStyle = {}): string {
  return classNames(BASE_CLASS, "max-w-full font-medium whitespace-nowrap", VARIANTS[variant], SIZES[size]);
}

export function Spinner(): ReactNode {
  return <LoaderCircle className="motion-safe:animate-spin" />;
}

interface ButtonProps extends ComponentProps<"button">, ButtonStyle {
  icon?: LucideIcon;
  /** Shows a spinner and ignores clicks, but keeps the focus, which `disabled` would drop. */
  busy?: boolean;
}

export function Button(props: ButtonProps): ReactNode {
  const { variant, size, icon: Icon, busy, className, children, onClick, ...rest } = props;
  return (
    <button
      type="button"
      aria-disabled={busy || undefined}
      className={classNames(buttonClass({ variant, size }), className)}
      onClick={busy ? (event) => event.preventDefault() : onClick}
      {...rest}
    >
      {busy ? <Spinner /> : Icon && <Icon />}
      {children}
    </button>
  );
}

interface IconButtonProps extends ComponentProps<"button">, Pick<ButtonStyle, "variant"> {
  icon: LucideIcon;
  label: string;
}

export function IconButton({ icon: Icon, label, variant = "ghost", className, ...rest }: IconButtonProps): ReactNode {
  return (
    <button
      type="button"
      aria-label={label}
      title={label}
      className={classNames(BASE_CLASS, "size-7", VARIANTS[variant], className)}
      {...rest}
    >
      <Icon />
    </button>
  );
}
