import { type ReactNode, useId } from "react";
import type { CatalogEntry, UrlVariable } from "../../workers/contract/market/catalog.ts";
import type { Draft } from "../ui/forms/draft.ts";
import { Field, Input } from "../ui/forms/field.tsx";
import { EntryTitle, entryFacts } from "./entry-title.tsx";
import { t } from "./messages.ts";

const FIELD_PREFIX = "variables.";

/** Reads what was typed into `EntryFields`, by the name of each variable. */
export function variableValuesIn({ edits }: Draft): Map<string, string> {
  const typed = [...edits].filter(([field]) => field.startsWith(FIELD_PREFIX));
  return new Map(typed.map(([field, text]) => [field.slice(FIELD_PREFIX.length), text]));
}

/** Says which entry a registration started from, and asks for the variables of its URL. */
export function EntryFields({ entry, required }: { entry: CatalogEntry; required: boolean }): ReactNode {
  return (
    <div className="mb-2 grid gap-4">
      <div className="grid gap-0.5">
        <p className="flex flex-wrap items-center gap-x-2 gap-y-1 font-medium">
          <EntryTitle entry={entry} />
        </p>
        <p className="text-xs text-muted">{entryFacts(entry).filter(Boolean).join(" · ")}</p>
        <p className="text-muted">{t.entryHint}</p>
      </div>
      <div className="grid gap-3 empty:hidden sm:grid-cols-2">
        {entry.variables.map((variable) => (
          <VariableField key={variable.name} variable={variable} required={required} />
        ))}
      </div>
    </div>
  );
}

function VariableField({ variable, required }: { variable: UrlVariable; required: boolean }): ReactNode {
  const choiceList = useId();
  return (
    <Field label={variable.name} hint={variable.description || undefined}>
      <Input
        name={FIELD_PREFIX + variable.name}
        defaultValue={variable.default}
        secret={variable.isSecret}
        required={required}
        list={choiceList}
        autoComplete="off"
        autoCapitalize="none"
        spellCheck={false}
        className="font-mono"
      />
      <datalist id={choiceList}>
        {variable.choices?.map((choice, index) => (
          <option key={index} value={choice} />
        ))}
      </datalist>
    </Field>
  );
}
