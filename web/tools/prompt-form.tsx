import { type ReactNode, useState } from "react";
import type { CompletionRequest, FilledPrompt, Prompt } from "../../workers/contract/protocol/resources.ts";
import { useCompletions } from "../api/prompts.ts";
import { useDraft } from "../ui/forms/draft.ts";
import { Field, Form, Textarea } from "../ui/forms/field.tsx";
import { submitOnEnter } from "../ui/forms/submit-on-enter.ts";
import { SuggestionList, useSuggestions } from "../ui/forms/suggestions.tsx";
import { useDebounced } from "../ui/forms/use-debounced.ts";
import { ParameterLabel } from "./definition.tsx";
import { t } from "./messages.ts";
import { mentionsSecret } from "./shape.ts";

/** A longer value is something that the user wrote or pasted, and no server would complete it. */
const MAX_COMPLETED_CHARACTERS = 500;

type PromptArgument = Omit<Prompt["arguments"][number], "title">;

interface PromptFormProps {
  slug: string;
  /** The prompt or the resource template that the fields belong to. */
  target: CompletionRequest["ref"];
  fields: PromptArgument[];
  /** The values to show until the user changes them. */
  initial?: Record<string, string> | undefined;
  onSubmit: (values: Record<string, string>) => void;
  /** The form's buttons. */
  children: ReactNode;
}

/** Collects the values of the fields that are not empty. */
export function readArguments(fields: PromptArgument[], field: (name: string) => string): Record<string, string> {
  return Object.fromEntries(fields.flatMap(({ name }) => (field(name) ? [[name, field(name)]] : [])));
}

export function isSecretArgument({ name, description }: PromptArgument): boolean {
  return mentionsSecret(`${name} ${description}`);
}

/** The form for a prompt's arguments or a resource template's variables. The server suggests values as the user types. */
export function PromptForm({ slug, target, fields, initial = {}, onSubmit, children }: PromptFormProps): ReactNode {
  const draft = useDraft(`prompt.${slug}.${target.type === "ref/prompt" ? target.name : target.uri}`);
  // The suggestions stay when the focus goes to a button. Hiding them would move that button from under the pointer.
  const [activeName, setActiveName] = useState<string>();
  const shown = new Map([...Object.entries(initial), ...draft.edits]);
  const textOf = (name: string): string => shown.get(name) ?? "";
  return (
    <Form
      draft={draft}
      className="grid content-start gap-3"
      onSubmit={(field) => onSubmit(readArguments(fields, field))}
    >
      {fields.map((field) => (
        <CompletingField
          key={field.name}
          slug={slug}
          target={target}
          field={field}
          value={textOf(field.name)}
          others={readArguments(fields, (name) => (name === field.name ? "" : textOf(name)))}
          active={field.name === activeName}
          onActivate={() => setActiveName(field.name)}
          onChange={(text) => draft.edit(field.name, text, isSecretArgument(field))}
        />
      ))}
      {children}
    </Form>
  );
}

interface CompletingFieldProps extends Pick<PromptFormProps, "slug" | "target"> {
  field: PromptArgument;
  value: string;
  /** The values of the form's other fields. */
  others: Record<string, string>;
  active: boolean;
  onActivate: () => void;
  onChange: (value: string) => void;
}

function CompletingField(props: CompletingFieldProps): ReactNode {
  const { slug, target, field, value, others, active, onActivate, onChange } = props;
  const { name, description, required } = field;
  const typed = useDebounced(value);
  const request = { ref: target, argument: { name, value: typed }, context: { arguments: others } };
  const values = useCompletions(slug, request, active && typed.length <= MAX_COMPLETED_CHARACTERS);
  const suggestions = useSuggestions({
    items: values.filter((each) => each !== value),
    query: value,
    onPick: onChange,
  });
  return (
    <Field label={<ParameterLabel name={name} type="string" required={required} />} hint={description}>
      <Textarea
        name={name}
        value={value}
        rows={1}
        required={required}
        className="resize-none"
        onFocus={onActivate}
        onChange={(event) => onChange(event.target.value)}
        onKeyDown={(event) => suggestions.handleKey(event) || submitOnEnter(event)}
        {...suggestions.boxProps}
      />
      <SuggestionList label={t.suggestions} suggestions={suggestions} className="card max-h-40 overflow-y-auto p-1">
        {(suggested) => <code className="block truncate text-[13px]">{suggested}</code>}
      </SuggestionList>
    </Field>
  );
}

/** Joins the text of a prompt's messages into one string. */
export function promptToText({ messages }: FilledPrompt): string {
  const texts = messages.map(({ content }) => {
    if (content.type === "text") return content.text;
    if (content.type === "resource") return content.resource.text ?? content.resource.uri;
    return content.type === "resource_link" ? content.uri : "";
  });
  return texts.filter(Boolean).join("\n\n");
}
