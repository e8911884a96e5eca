import { Search } from "lucide-react";
import { type ComponentProps, createContext, type ReactNode, use, useId } from "react";
import { classNames } from "../class-names.ts";

const FieldContext = createContext<{ id?: string; "aria-describedby"?: string; "aria-invalid"?: boolean }>({});

interface FieldProps {
  label: ReactNode;
  hint?: ReactNode;
  error?: string | undefined;
  className?: string;
  children: ReactNode;
}

/** Ties a label, a hint and an error to the one `Input`, `Textarea` or `Select` inside it. */
export function Field({ label, hint, error, className, children }: FieldProps): ReactNode {
  const id = useId();
  const note = error ?? hint;
  const noteId = note ? `${id}-note` : undefined;
  return (
    <div className={classNames("grid content-start gap-1", className)}>
      <label htmlFor={id} className="font-medium">
        {label}
      </label>
      <FieldContext value={{ id, "aria-describedby": noteId, "aria-invalid": error !== undefined }}>
        {children}
      </FieldContext>
      {note && (
        <p id={noteId} className={classNames("text-xs", error ? "text-bad" : "text-muted")}>
          {note}
        </p>
      )}
    </div>
  );
}

// Phones zoom in on a control whose text is under 16 px.
const CONTROL_CLASS =
  "w-full rounded-md border border-edge bg-surface px-2.5 -outline-offset-1 disabled:bg-sunken aria-invalid:border-bad pointer-coarse:text-base";

export function Input({ className, ...rest }: ComponentProps<"input">): ReactNode {
  return <input {...use(FieldContext)} className={classNames(CONTROL_CLASS, "min-h-8", className)} {...rest} />;
}

export function Textarea({ className, ...rest }: ComponentProps<"textarea">): ReactNode {
  const look = classNames(CONTROL_CLASS, "field-sizing-content max-h-96 py-1.5", className);
  return <textarea {...use(FieldContext)} className={look} {...rest} />;
}

export function Select({ className, ...rest }: ComponentProps<"select">): ReactNode {
  return (
    <select {...use(FieldContext)} className={classNames(CONTROL_CLASS, "h-8 truncate pr-7", className)} {...rest} />
  );
}

export function Checkbox({ label, ...rest }: ComponentProps<"input"> & { label: ReactNode }): ReactNode {
  return (
    <label className="flex min-h-6 items-center gap-2">
      <input type="checkbox" className="size-4 shrink-0 accent-accent" {...rest} />
      {label}
    </label>
  );
}

export function SearchInput({ label, className, ...rest }: ComponentProps<"input"> & { label: string }): ReactNode {
  return (
    <div className="relative">
      <Search className="pointer-events-none absolute top-1/2 left-2.5 -translate-y-1/2 text-muted" />
      <Input type="search" aria-label={label} placeholder={label} className={classNames("pl-8", className)} {...rest} />
    </div>
  );
}

/** Returns a function that reads the value of a form's control by its name. */
export function formFieldReader(form: HTMLFormElement): (name: string) => string {
  const data = new FormData(form);
  return (name) => String(data.get(name) ?? "");
}

interface FormProps extends Omit<ComponentProps<"form">, "onSubmit"> {
  onSubmit: (field: (name: string) => string) => void;
}

export function Form({ onSubmit, className = "grid gap-4", ...rest }: FormProps): ReactNode {
  return (
    <form
      className={className}
      onSubmit={(event) => {
        event.preventDefault();
        // React bubbles through portals, so a dialog's form would also submit the form that opened it.
        event.stopPropagation();
        onSubmit(formFieldReader(event.currentTarget));
      }}
      {...rest}
    />
  );
}
