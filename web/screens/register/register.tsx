import { useQuery } from "@tanstack/react-query";
import { FileInput } from "lucide-react";
import { type ReactNode, useEffect, useState } from "react";
import { Link } from "wouter";
import { fillUrlVariables, missingVariables } from "../../../workers/contract/credentials/url-variables.ts";
import type { CatalogEntry } from "../../../workers/contract/market/catalog.ts";
import type { Inspection, NewInspection } from "../../../workers/contract/market/inspections.ts";
import { callApi } from "../../api/client.ts";
import { useInstance } from "../../api/session.ts";
import { useSearchParam } from "../../app/use-search-param.ts";
import { EntryFields, variableValuesIn } from "../../catalog/entry-fields.tsx";
import { t as fields } from "../../servers/fields/messages.ts";
import { ProtocolField, toPinnedProtocol } from "../../servers/fields/protocol.tsx";
import { Button, buttonClass } from "../../ui/button.tsx";
import { useDraft } from "../../ui/forms/draft.ts";
import { Form, Input } from "../../ui/forms/field.tsx";
import { useSubmit } from "../../ui/forms/submit.ts";
import { Disclosure } from "../../ui/layout/disclosure.tsx";
import { PageLayout } from "../../ui/layout/page.tsx";
import { ErrorNotice } from "../../ui/status/notice.tsx";
import { QueryView } from "../../ui/status/states.tsx";
import { Code } from "../../ui/text/code.tsx";
import { DraftForm, requiresCredentials } from "./draft-form.tsx";
import { t } from "./messages.ts";
import { InspectionStages } from "./stages.tsx";

export default function Register(): ReactNode {
  const [catalogId] = useSearchParam("catalog");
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
      {catalogId ? <RegistrationFromCatalog key={catalogId} id={catalogId} /> : <Registration />}
    </PageLayout>
  );
}

function RegistrationFromCatalog({ id }: { id: string }): ReactNode {
  const entry = useQuery({
    queryKey: ["/catalog", id],
    queryFn: () => callApi("GET /catalog/{id}", { params: { id } }),
  });
  return <QueryView query={entry}>{(found) => <Registration entry={found} />}</QueryView>;
}

/** The steps from a URL to a draft. An `entry` of the catalog fills them in. */
function Registration({ entry }: { entry?: CatalogEntry }): ReactNode {
  const urlDraft = useDraft(entry ? `register.url.${entry.id}` : "register.url");
  const variableValues = variableValuesIn(urlDraft);
  const entryUrl = entry ? fillUrlVariables(entry, variableValues) : "";
  const url = urlDraft.edits.get("url") ?? entryUrl;
  const entryAuth = entry?.auth.type === "none" ? undefined : entry?.auth;
  const pinnedProtocol = toPinnedProtocol(urlDraft.edits.get("pinnedProtocol"));
  // The last inspection is kept during the next one, so that the form stays while the user types in it.
  const [last, setLast] = useState<{ request: NewInspection; inspection: Inspection }>();
  const inspect = useSubmit({
    replaceable: true,
    mutationFn: (body: NewInspection) => callApi("POST /inspections", { body }),
  });

  function start(given: NewInspection): void {
    const request = { pinnedProtocol, auth: entryAuth, ...given };
    inspect.mutate(request, { onSuccess: (inspection) => setLast({ request, inspection }) });
  }

  useEffect(() => {
    if (entry && missingVariables(entry, variableValues).length === 0) start({ url });
  }, []);

  const isOfTypedUrl = inspect.variables?.url === url;
  const problem = inspect.data?.problem;
  return (
    <>
      <div className="card grid gap-4 p-4">
        <Form draft={urlDraft} className="grid gap-2" onSubmit={() => start({ url })}>
          {entry && <EntryFields entry={entry} required={url === entryUrl} />}
          <div className="flex items-center gap-2">
            <Input
              name="url"
              secret
              defaultValue={entryUrl}
              aria-label={t.url}
              placeholder="https://example.com/mcp"
              inputMode="url"
              autoCapitalize="none"
              spellCheck={false}
              autoFocus={!entry}
              required
              className="font-mono"
              onChange={({ target: { value }, nativeEvent }) => {
                const pasted = nativeEvent instanceof InputEvent && nativeEvent.inputType === "insertFromPaste";
                if (pasted && value.trim()) start({ url: value });
              }}
            />
            <Button
              type="submit"
              variant={last?.request.url === url ? "secondary" : "primary"}
              busy={inspect.isPending && isOfTypedUrl}
            >
              {t.inspect}
            </Button>
          </div>
          <Disclosure summary={`${fields.protocol}: ${pinnedProtocol ?? fields.detectProtocol}`}>
            <ProtocolField
              initial={null}
              onChange={({ target }) => {
                const inspected = last?.request.url === url ? last.request : { url };
                if (url.trim()) start({ ...inspected, pinnedProtocol: toPinnedProtocol(target.value) });
              }}
            />
          </Disclosure>
        </Form>
        {isOfTypedUrl && !inspect.isError && <InspectionStages inspection={inspect.data} />}
        {isOfTypedUrl && (
          <ErrorNotice error={inspect.error ?? problem} tone={problem?.code === "auth_required" ? "warn" : "bad"} />
        )}
      </div>
      {last && (last.inspection.ok || requiresCredentials(last.inspection) || last.request.auth) ? (
        <DraftForm
          inspection={last.inspection}
          entry={entry}
          url={url}
          pinnedProtocol={pinnedProtocol}
          isInspected={last.request.url === url}
          onTryKey={(values) => start({ url, ...values })}
          onRegistered={urlDraft.discard}
        />
      ) : (
        !entry && <LocalServerHint />
      )}
    </>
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
