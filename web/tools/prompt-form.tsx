import type { ReactNode } from "react";
import type { FilledPrompt, Prompt } from "../../workers/contract/resources.ts";
import { useDraft } from "../ui/forms/draft.ts";
import { Field, Form, Textarea } from "../ui/forms/field.tsx";
import { ParameterLabel } from "./definition.tsx";
import { mentionsSecret } from "./shape.ts";

interface PromptFormProps {
  slug: string;
  prompt: Prompt;
  onSubmit: (values: Record<string, string>) => void;
  /** The form's buttons. */
  children: ReactNode;
}

export function PromptForm({ slug, prompt, onSubmit, children }: PromptFormProps): ReactNode {
  const draft = useDraft(`prompt.${slug}.${prompt.name}`);
  function submit(field: (name: string) => string): void {
    onSubmit(Object.fromEntries(prompt.arguments.flatMap(({ name }) => (field(name) ? [[name, field(name)]] : []))));
  }
  return (
    <Form draft={draft} className="grid content-start gap-3" onSubmit={submit}>
      {prompt.arguments.map(({ name, description, required }) => (
        <Field key={name} label={<ParameterLabel name={name} type="string" required={required} />} hint={description}>
          <Textarea
            name={name}
            secret={mentionsSecret(`${name} ${description}`)}
            rows={1}
            required={required}
            className="resize-none"
          />
        </Field>
      ))}
      <div className="flex gap-2">{children}</div>
    </Form>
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
