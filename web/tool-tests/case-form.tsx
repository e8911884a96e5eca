import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import type { NewCase } from "../../workers/contract/evals.ts";
import { LIMITS } from "../../workers/contract/limits.ts";
import type { Server } from "../../workers/contract/servers.ts";
import { invalidate } from "../api/cache.ts";
import { api } from "../api/client.ts";
import { isObject, parseJson, printJson } from "../json.ts";
import { Button } from "../ui/button.tsx";
import { DialogActions } from "../ui/dialog.tsx";
import { Field, Form, Select, Textarea } from "../ui/field.tsx";
import { ErrorNotice } from "../ui/notice.tsx";
import { t } from "./messages.ts";
import { TESTS, testsPath } from "./queries.ts";

/** Keeps a tool named "any" or "none" apart from those two choices. */
const TOOL = "tool:";

interface CaseFormProps {
  server: Server;
  initial: NewCase;
  /** The id of the saved case that is being edited. */
  replaces?: string | undefined;
  onSaved: () => void;
}

/** Belongs in a `Dialog`. */
export function CaseForm({ server, initial: { prompt, expected }, replaces, onSaved }: CaseFormProps): ReactNode {
  const [choice, setChoice] = useState(expected.type === "tool" ? TOOL + expected.tool : expected.type);
  const [argumentsError, setArgumentsError] = useState<string>();
  const names = server.tools.map(({ name }) => name);
  const gone = expected.type === "tool" && !names.includes(expected.tool) && expected.tool;

  const save = useMutation({
    async mutationFn(testCase: NewCase) {
      const path = `${testsPath(server.slug)}/cases`;
      await (replaces ? api.put(`${path}/${replaces}`, testCase) : api.post(path, testCase));
      await invalidate(TESTS);
    },
    onSuccess: onSaved,
  });

  function submit(field: (name: string) => string): void {
    const values = parseJson(field("arguments").trim() || "{}");
    setArgumentsError(isObject(values) ? undefined : t.notAnObject);
    if (!isObject(values)) return;
    const given = Object.keys(values).length > 0 ? { arguments: values } : {};
    save.mutate({
      // Browsers may submit a line break as CRLF, and the prompt must stay equal to the starter that it replaces.
      prompt: field("prompt").replaceAll("\r\n", "\n"),
      expected:
        choice === "any" || choice === "none"
          ? { type: choice }
          : { type: "tool", tool: choice.slice(TOOL.length), ...given },
    });
  }

  return (
    <Form onSubmit={submit}>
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
        <Select value={choice} onChange={({ target }) => setChoice(target.value)}>
          <option value="any">{t.anyTool}</option>
          <option value="none">{t.noTool}</option>
          {gone && <option value={TOOL + gone}>{`${gone} (${t.toolMissing})`}</option>}
          {names.map((name) => (
            <option key={name} value={TOOL + name}>
              {name}
            </option>
          ))}
        </Select>
      </Field>
      {choice.startsWith(TOOL) && (
        <Field label={t.expectedArguments} hint={t.argumentsHint} error={argumentsError}>
          <Textarea
            name="arguments"
            spellCheck={false}
            defaultValue={expected.type === "tool" && expected.arguments ? printJson(expected.arguments) : ""}
            className="min-h-16 font-mono text-xs/5"
          />
        </Field>
      )}
      <ErrorNotice error={save.error} />
      <DialogActions>
        <Button type="submit" variant="primary" busy={save.isPending}>
          {t.save}
        </Button>
      </DialogActions>
    </Form>
  );
}
