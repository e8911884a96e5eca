import { skipToken, useQuery } from "@tanstack/react-query";
import { Upload } from "lucide-react";
import { type DragEvent, type ReactNode, useRef } from "react";
import type { ParsedImport } from "../../../workers/contract/market/imports.ts";
import type { Reason } from "../../../workers/contract/reasons/explain.ts";
import { queryClient } from "../../api/cache.ts";
import { callApi } from "../../api/client.ts";
import { Button } from "../../ui/button.tsx";
import { useDraft } from "../../ui/forms/draft.ts";
import { Field, Form, Textarea } from "../../ui/forms/field.tsx";
import { useSubmit } from "../../ui/forms/submit.ts";
import { PageLayout, Section } from "../../ui/layout/page.tsx";
import { ListRow, RowList } from "../../ui/layout/rows.tsx";
import { ErrorNotice } from "../../ui/status/notice.tsx";
import { Explained } from "../../ui/text/explained.tsx";
import { FoundServers } from "./found-servers.tsx";
import { LocalServers } from "./local-servers.tsx";
import { t } from "./messages.ts";

const EXAMPLE = `{
  "mcpServers": {
    "docs": { "url": "https://example.com/mcp" }
  }
}`;

const PARSED_KEY = ["parsed import"];

/** A file is sent as bytes, because reading it as text here would corrupt a UTF-16 file. */
function parseConfig(config: File | string): Promise<ParsedImport> {
  return callApi("POST /imports/parse", { body: new Blob([config]) });
}

/** The titles of what is skipped before it has a name, by the reason. */
const UNNAMED = new Map<Reason, string>([
  ["command_not_plain", t.aCommand],
  ["import_syntax_error", t.aCodeBlock],
]);

export default function Import(): ReactNode {
  const fileInput = useRef<HTMLInputElement>(null);
  const draft = useDraft("import");
  // What was found is kept in the cache, because the config itself is gone when the user returns from a listing.
  const { data: parsed, dataUpdatedAt } = useQuery<ParsedImport>({
    queryKey: PARSED_KEY,
    queryFn: skipToken,
    gcTime: Number.POSITIVE_INFINITY,
  });
  const parse = useSubmit({
    async mutationFn(config: File | string) {
      queryClient.setQueryData(PARSED_KEY, await parseConfig(config));
      // A pasted config may hold keys, so it leaves the screen once it has been read.
      if (typeof config === "string") draft.discard();
    },
  });
  const skipped = parsed?.skipped.filter(({ link }) => !link) ?? [];
  const isAllLocal = parsed?.servers.length === 0 && skipped.length < parsed.skipped.length;
  const file = parse.variables instanceof File ? parse.variables : undefined;

  function parseFirstFile(files: FileList | null): void {
    if (files?.[0]) parse.mutate(files[0]);
  }

  function handleFileDrag(event: DragEvent): void {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    if (event.type === "drop") parseFirstFile(event.dataTransfer.files);
  }

  return (
    <PageLayout title={t.title} description={t.description} width="medium">
      <Form
        draft={draft}
        className="card grid gap-3 p-4"
        onSubmit={(field) => parse.mutate(field("config"))}
        onDragOver={handleFileDrag}
        onDrop={handleFileDrag}
      >
        <Field label={t.config} hint={t.configHint}>
          <Textarea
            name="config"
            secret
            required
            spellCheck={false}
            placeholder={EXAMPLE}
            className="min-h-36 font-mono text-xs/5"
          />
        </Field>
        <div className="flex flex-wrap items-center gap-2">
          <Button type="submit" variant={parsed ? "secondary" : "primary"} busy={parse.isPending && !file}>
            {t.read}
          </Button>
          <Button icon={Upload} busy={parse.isPending && Boolean(file)} onClick={() => fileInput.current?.click()}>
            {t.upload}
          </Button>
          <input
            ref={fileInput}
            type="file"
            hidden
            onChange={({ target }) => {
              parseFirstFile(target.files);
              // Without this reset, choosing the same file again after fixing it would not fire a change event.
              target.value = "";
            }}
          />
          <code className="text-xs text-muted">{file?.name}</code>
        </div>
        <ErrorNotice error={parse.error} />
      </Form>
      <p role="status" className="sr-only">
        {parsed && (isAllLocal ? t.local(parsed.skipped.length - skipped.length) : t.found(parsed.servers.length))}
      </p>
      {parsed && !isAllLocal && <FoundServers key={dataUpdatedAt} found={parsed.servers} />}
      {parsed && <LocalServers entries={parsed.skipped} />}
      {skipped.length > 0 && (
        <Section title={t.skipped(skipped.length)}>
          <RowList items={[...skipped.entries()]} empty={null}>
            {([index, { name, explanation }]) => (
              <ListRow key={index} title={UNNAMED.get(explanation.reason) ?? name}>
                <p className="text-xs text-muted">
                  <Explained of={explanation} />
                </p>
              </ListRow>
            )}
          </RowList>
        </Section>
      )}
    </PageLayout>
  );
}
