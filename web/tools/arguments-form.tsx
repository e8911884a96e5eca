import { type ReactNode, useMemo, useRef, useState } from "react";
import type { JsonObject } from "../../workers/contract/common.ts";
import { isJsonObject } from "../../workers/contract/json.ts";
import { Form } from "../ui/forms/field.tsx";
import { SegmentedControl } from "../ui/forms/segmented-control.tsx";
import { JsonControl } from "./controls.tsx";
import { t } from "./messages.ts";
import { initialValues, takesNoArguments, toFormShape } from "./shape.ts";
import { PropertyFields } from "./value-field.tsx";

const MODES = [
  { value: "form", label: t.form },
  { value: "json", label: "JSON" },
] as const;

interface ArgumentsFormProps {
  /** If the schema is missing or no form fits it, only the JSON editor is offered. */
  schema: JsonObject | undefined;
  initial?: JsonObject | undefined;
  onSubmit: (values: JsonObject) => void;
  /** The form's buttons. */
  children: ReactNode;
}

/** Edits an object in a form made from its JSON Schema, or as raw JSON, which is not validated. Ctrl+Enter submits. */
export function ArgumentsForm({ schema, initial, onSubmit, children }: ArgumentsFormProps): ReactNode {
  const shape = useMemo(() => toFormShape(schema), [schema]);
  const [values, setValues] = useState(() => initial ?? initialValues(shape));
  const hasForm = shape.kind === "object" || (schema !== undefined && takesNoArguments(schema));
  const [mode, setMode] = useState<"form" | "json">(hasForm ? "form" : "json");
  const json = useRef<HTMLTextAreaElement>(null);

  function switchMode(next: typeof mode): void {
    if (json.current?.reportValidity() !== false) setMode(next);
  }

  return (
    <Form
      className="grid content-start gap-3 bg-inherit **:scroll-mb-16"
      onSubmit={() => onSubmit(values)}
      onKeyDown={(event) => {
        if (event.key === "Enter" && (event.metaKey || event.ctrlKey)) event.currentTarget.requestSubmit();
      }}
    >
      {mode === "json" ? (
        <JsonControl
          ref={json}
          aria-label={t.argumentsJson}
          required
          value={values}
          validate={(value) => (isJsonObject(value) ? "" : t.notObject)}
          onChange={(value) => isJsonObject(value) && setValues(value)}
        />
      ) : (
        <>
          {shape.kind !== "object" && <p className="text-muted">{t.noParameters}</p>}
          <PropertyFields shape={shape} value={values} onChange={setValues} />
        </>
      )}
      <div className="sticky bottom-0 -mx-1 -mb-2 flex flex-wrap items-center justify-between gap-2 bg-inherit px-1 py-2">
        <div className="flex flex-wrap gap-2">{children}</div>
        {hasForm && <SegmentedControl label={t.editAs} options={MODES} value={mode} onChange={switchMode} />}
      </div>
    </Form>
  );
}
