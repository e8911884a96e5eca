import { useMutation } from "@tanstack/react-query";
import { FileInput } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Link } from "wouter";
import type { Inspection, NewInspection } from "../../../workers/contract/inspections.ts";
import { callApi } from "../../api/client.ts";
import { useInstance } from "../../api/session.ts";
import { Button, buttonClass } from "../../ui/button.tsx";
import { Form, Input } from "../../ui/forms/field.tsx";
import { Disclosure } from "../../ui/layout/disclosure.tsx";
import { PageLayout } from "../../ui/layout/page.tsx";
import { ErrorNotice } from "../../ui/status/notice.tsx";
import { Code } from "../../ui/text/code.tsx";
import { DraftForm, requiresCredentials } from "./draft-form.tsx";
import { t } from "./messages.ts";
import { InspectionStages } from "./stages.tsx";

export default function Register(): ReactNode {
  const [url, setUrl] = useState("");
  // The last inspection is kept during the next request, so that the form stays visible while a key is tried.
  const [inspection, setInspection] = useState<Inspection>();
  const inspect = useMutation({ mutationFn: (body: NewInspection) => callApi("POST /inspections", { body }) });

  function start(body: NewInspection): void {
    if (!body.credentials) setInspection(undefined);
    inspect.mutate(body, { onSuccess: setInspection });
  }

  const problem = inspect.data?.problem;
  return (
    <PageLayout
      title={t.title}
      description={t.description}
      actions={
        <Link href="/import" className={buttonClass()}>
          <FileInput />
          {t.import}
        </Link>
      }
      width="medium"
    >
      <div className="card grid gap-4 p-4">
        <Form className="flex items-center gap-2" onSubmit={() => start({ url })}>
          <Input
            aria-label={t.url}
            placeholder="https://example.com/mcp"
            inputMode="url"
            autoCapitalize="none"
            spellCheck={false}
            autoFocus
            required
            className="font-mono"
            value={url}
            onChange={({ target: { value }, nativeEvent }) => {
              setUrl(value);
              const pasted = nativeEvent instanceof InputEvent && nativeEvent.inputType === "insertFromPaste";
              if (pasted && value.trim()) start({ url: value });
            }}
          />
          <Button type="submit" variant={inspection ? "secondary" : "primary"} busy={inspect.isPending}>
            {t.inspect}
          </Button>
        </Form>
        {(inspect.isPending || inspect.data) && <InspectionStages inspection={inspect.data} />}
        <ErrorNotice error={inspect.error ?? problem} tone={problem?.code === "auth_required" ? "warn" : "bad"} />
      </div>
      {inspection && (inspection.ok || requiresCredentials(inspection) || inspect.variables?.credentials) ? (
        <DraftForm inspection={inspection} onTryKey={(credentials) => start({ url: inspection.url, credentials })} />
      ) : (
        <LocalServerHint />
      )}
    </PageLayout>
  );
}

function LocalServerHint(): ReactNode {
  const { url } = useInstance();
  return (
    <Disclosure summary={t.local}>
      <p className="text-muted">{t.localHint}</p>
      <Code text={`export MADANG_URL=${url} MADANG_TOKEN=…\nmadang link -- node server.js`} />
    </Disclosure>
  );
}
