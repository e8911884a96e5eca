import { type ReactNode, useState } from "react";
import { isJsonObject } from "../../workers/contract/json.ts";
import { LIMITS } from "../../workers/contract/limits.ts";
import type { NewTestCase } from "../../workers/contract/market/evals.ts";
import type { Server } from "../../workers/contract/market/servers.ts";
import { invalidate } from "../api/cache.ts";
import { callApi } from "../api/client.ts";
import { formatJson, tryParseJson } from "../json.ts";
import { findRoundingError } from "../tools/rounding.ts";
import { useDraft } from "../ui/forms/draft.ts";
import { Field, Form, Select, Textarea } from "../ui/forms/field.tsx";
import { useSubmit } from "../ui/forms/submit.ts";
import { DialogFooter } from "../ui/overlays/dialog.tsx";
import { t } from "./messages.ts";
import { TESTS_COLLECTION } from "./queries.ts";

/** The prefix of a tool's option value, which keeps a tool named "any" or "none" apart from those two options. */
const TOOL_PREFIX = "tool:";

interface CaseFormProps {
  server: Server;
  initial: NewTestCase;
  /** The id of the saved case that is being edited. */
  replaces?: string | undefined;
  /** Says which case this is among those that the user may be writing, to keep their drafts apart. */
  draftName: string;
  onSaved: () => void;
}

/** The form that adds or edits a test case. It must be rendered inside a `Dialog`. */
export function CaseForm({
  server,
  initial: { prompt, expected },
  replaces,
  draftName,
  onSaved,
}: CaseFormProps): ReactNode {
  const draft = useDraft(`case.${draftName}`);
  const initialChoice = expected.type === "tool" ? TOOL_PREFIX + expected.tool : expected.type;
  const choice = draft.edits.get("choice") ?? initialChoice;
  const [argumentsError, setArgumentsError] = useState<string>();
  const names = server.tools.map(({ name }) => name);
  const missingTools = [...new Set([initialChoice, choice])]
    .flatMap((each) => (each.startsWith(TOOL_PREFIX) ? each.slice(TOOL_PREFIX.length) : []))
    .filter((name) => !names.includes(name));

  const save = useSubmit({
    draft,
    async mutationFn(testCase: NewTestCase) {
      const { slug } = server;
      await (replaces
        ? callApi("PUT /servers/{slug}/tests/cases/{id}", { params: { slug, id: replaces }, body: testCase })
        : callApi("POST /servers/{slug}/tests/cases", { params: { slug }, body: testCase }));
      await invalidate(TESTS_COLLECTION);
    },
    onSuccess: onSaved,
  });

  function submit(field: (name: string) => string): void {
    const values = tryParseJson(field("arguments").trim() || "{}");
    const roundingError = findRoundingError(field("arguments"));
    setArgumentsError(isJsonObject(values) ? roundingError || undefined : t.notAnObject);
    if (!isJsonObject(values) || roundingError) return;
    const optionalArguments = Object.keys(values).length > 0 ? { arguments: values } : {};
    save.mutate({
      // Browsers may submit a line break as CRLF, and the prompt must stay equal to the starter that it replaces.
      prompt: field("prompt").replaceAll("\r\n", "\n"),
      expected:
        choice === "any" || choice === "none"
          ? { type: choice }
          : { type: "tool", tool: choice.slice(TOOL_PREFIX.length), ...optionalArguments },
    });
  }

  return (
    <Form draft={draft} onSubmit={submit}>
      <Field label={t.prompt} hint={t.promptHint}>
        <Textarea
          name="prompt"
          required
          maxLength={LIMITS.casePromptCharacters}
          defaultValue={prompt}
          className="min-h-16"
        />
      </Field>
      <Field label={t.expectedTool}>
        <Select name="choice" defaultValue={initialChoice}>
          <option value="any">{t.anyTool}</option>
          <option value="none">{t.noTool}</option>
          {missingTools.map((name) => (
            <option key={name} value={TOOL_PREFIX + name}>{`${name} (${t.toolMissing})`}</option>
          ))}
          {names.map((name) => (
            <option key={name} value={TOOL_PREFIX + name}>
              {name}
            </option>
          ))}
        </Select>
      </Field>
      {choice.startsWith(TOOL_PREFIX) && (
        <Field label={t.expectedArguments} hint={t.argumentsHint} error={argumentsError}>
          <Textarea
            name="arguments"
            spellCheck={false}
            defaultValue={expected.type === "tool" && expected.arguments ? formatJson(expected.arguments) : ""}
            className="min-h-16 font-mono text-xs/5"
          />
        </Field>
      )}
      <DialogFooter label={t.save} submit={save} />
    </Form>
  );
}
