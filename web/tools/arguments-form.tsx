import { type ReactNode, useMemo, useRef, useState } from "react";
import type { JsonObject } from "../../workers/contract/common.ts";
import { isJsonObject } from "../../workers/contract/json.ts";
import { formatJson, tryParseJson } from "../json.ts";
import type { Draft } from "../ui/forms/draft.ts";
import { Form } from "../ui/forms/field.tsx";
import { SegmentedControl } from "../ui/forms/segmented-control.tsx";
import { JsonControl } from "./controls.tsx";
import { t } from "./messages.ts";
import { initialValues, mentionsSecret, takesNoArguments, toFormShape } from "./shape.ts";
import { PropertyFields } from "./value-field.tsx";

const MODES = [
  { value: "form", label: t.form },
  { value: "json", label: "JSON" },
] as const;

interface ArgumentsFormProps {
  /** If the schema is missing or no form fits it, only the JSON editor is offered. */
  schema: JsonObject | undefined;
  initial?: JsonObject | undefined;
  /** Keeps the values that the user has entered, which then take the place of `initial`. */
  draft: Draft;
  onSubmit: (values: JsonObject) => void;
  /** The form's buttons. */
  children: ReactNode;
}

/** Edits an object in a form made from its JSON Schema, or as raw JSON, which is not validated. Ctrl+Enter submits. */
export function ArgumentsForm({ schema, initial, draft, onSubmit, children }: ArgumentsFormProps): ReactNode {
  const shape = useMemo(() => toFormShape(schema), [schema]);
  const [values, showValues] = useState(() => {
    const entered = tryParseJson(draft.edits.get("values") ?? "");
    return isJsonObject(entered) ? entered : (initial ?? initialValues(shape));
  });
  const hasForm = shape.kind === "object" || (schema !== undefined && takesNoArguments(schema));
  const mode = hasForm && !draft.edits.has("json") ? "form" : "json";
  const form = useRef<HTMLFormElement>(null);

  function setValues(next: JsonObject): void {
    const text = formatJson(next);
    showValues(next);
    draft.edit("values", text, mentionsSecret(formatJson(schema ?? {}) + text));
  }

  function switchMode(next: typeof mode): void {
    const unparsed = [...(form.current?.querySelectorAll("textarea") ?? [])].find((box) => box.validity.customError);
    if (unparsed) unparsed.reportValidity();
    else draft.edit("json", next === "json" ? "" : undefined);
  }

  return (
    <Form
      ref={form}
      className="grid content-start gap-3 bg-inherit **:scroll-mb-16"
      onSubmit={() => onSubmit(values)}
      onKeyDown={(event) => {
        if (event.key === "Enter" && (event.metaKey || event.ctrlKey)) event.currentTarget.requestSubmit();
      }}
    >
      {mode === "json" ? (
        <JsonControl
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
