import { Search } from "lucide-react";
import {
  type ChangeEvent,
  type ComponentProps,
  createContext,
  type ReactNode,
  use,
  useEffect,
  useEffectEvent,
  useId,
} from "react";
import { classNames } from "../class-names.ts";
import { Explained } from "../text/explained.tsx";
import { type Draft, DraftContext, useDraft } from "./draft.ts";
import { setRefusal, useRefusal } from "./refusals.ts";

const FieldContext = createContext<{
  id?: string;
  "aria-describedby"?: string;
  "aria-invalid"?: boolean;
  "data-path"?: string;
}>({});

interface FieldProps {
  label: ReactNode;
  hint?: ReactNode;
  error?: string | undefined;
  /** The path of this field in the request, where that is not the name of its control. */
  path?: string;
  className?: string;
  children: ReactNode;
}

/**
 * Ties a label, a hint and an error to the one `Input`, `Textarea` or `Select` inside it. If the API refuses the field,
 * its sentence is the error until the user changes the control.
 */
export function Field({ label, hint, error: ownError, path = "", className, children }: FieldProps): ReactNode {
  const id = useId();
  const refusal = useRefusal(id);
  const error = ownError ?? (refusal && <Explained of={refusal} />);
  const note = error ?? hint;
  const noteId = note ? `${id}-note` : undefined;
  return (
    <div
      className={classNames("grid content-start gap-1", className)}
      onInput={() => refusal && setRefusal(id, undefined)}
    >
      <label htmlFor={id} className="font-medium">
        {label}
      </label>
      <FieldContext value={{ id, "aria-describedby": noteId, "aria-invalid": error !== undefined, "data-path": path }}>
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

interface SecretProps {
  /** Set for a field that may hold a key, such as a URL. Its text is never written to browser storage. */
  secret?: boolean;
}

interface ControlProps<Control>
  extends SecretProps,
    Pick<ComponentProps<"input">, "name" | "type" | "value" | "defaultValue"> {
  onChange?: (event: ChangeEvent<Control, Control>) => void;
}

/**
 * Returns the props that tie a control to the draft of its `Form`, if it has a `name` and no `value`. Until the user
 * changes the control, it shows its current `defaultValue`.
 */
export function useDraftControl<Control extends { value: string }>(
  props: ControlProps<Control>,
): ControlProps<Control> {
  const { name, type, value, defaultValue = "", secret, onChange } = props;
  const draft = use(DraftContext);
  const isPassword = type === "password";
  // A password ends with its field, so that it cannot be sent unnoticed to another server later.
  const forget = useEffectEvent(() => isPassword && name && draft?.edit(name, undefined));
  useEffect(() => () => void forget(), []);
  if (!draft || name === undefined || value !== undefined) return {};
  return {
    value: draft.edits.get(name) ?? defaultValue,
    defaultValue: undefined,
    onChange(event) {
      const text = event.target.value;
      draft.edit(name, text === String(defaultValue) ? undefined : text, secret || isPassword);
      onChange?.(event);
    },
  };
}

export function Input({ className, secret, ...rest }: ComponentProps<"input"> & SecretProps): ReactNode {
  const look = classNames(CONTROL_CLASS, "min-h-8", className);
  return <input {...use(FieldContext)} className={look} {...rest} {...useDraftControl({ ...rest, secret })} />;
}

export function Textarea({ className, secret, ...rest }: ComponentProps<"textarea"> & SecretProps): ReactNode {
  const look = classNames(CONTROL_CLASS, "field-sizing-content max-h-96 py-1.5", className);
  return <textarea {...use(FieldContext)} className={look} {...rest} {...useDraftControl({ ...rest, secret })} />;
}

export function Select({ className, ...rest }: ComponentProps<"select">): ReactNode {
  const look = classNames(CONTROL_CLASS, "h-8 truncate pr-7", className);
  return <select {...use(FieldContext)} className={look} {...rest} {...useDraftControl(rest)} />;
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
  /** Where the named fields keep what the user changes. Without one, the changes end with the form. */
  draft?: Draft | undefined;
  onSubmit: (field: (name: string) => string, draft: Draft) => void;
}

export function Form({ draft: givenDraft, onSubmit, className = "grid gap-4", ...rest }: FormProps): ReactNode {
  const ownDraft = useDraft();
  const draft = givenDraft ?? ownDraft;
  return (
    <DraftContext value={draft}>
      <form
        className={className}
        onSubmit={(event) => {
          event.preventDefault();
          // React bubbles through portals, so a dialog's form would also submit the form that opened it.
          event.stopPropagation();
          onSubmit(formFieldReader(event.currentTarget), draft);
        }}
        {...rest}
      />
    </DraftContext>
  );
}
