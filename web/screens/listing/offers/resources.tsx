import { useQuery } from "@tanstack/react-query";
import { FileText } from "lucide-react";
import type { ReactNode } from "react";
import type { Server } from "../../../../workers/contract/market/servers.ts";
import { callApi } from "../../../api/client.ts";
import { resourcesQuery } from "../../../api/prompts.ts";
import { useToolboxId } from "../../../api/toolboxes.ts";
import { ResourceView } from "../../../tools/content.tsx";
import { Button } from "../../../ui/button.tsx";
import { useDraft } from "../../../ui/forms/draft.ts";
import { Field, Form, Input } from "../../../ui/forms/field.tsx";
import { useSubmit } from "../../../ui/forms/submit.ts";
import { ErrorNotice, Notice } from "../../../ui/status/notice.tsx";
import { EmptyState, QueryView } from "../../../ui/status/states.tsx";
import { t } from "../messages.ts";
import { FormWithResult, ItemBrowser, ItemDescription } from "./item-browser.tsx";

export default function ResourcesTab({ server: { slug } }: { server: Server }): ReactNode {
  const list = useQuery(resourcesQuery(useToolboxId(), slug));
  return (
    <QueryView query={list}>
      {({ resources, templates, truncated }) => {
        const items = [...resources, ...templates.map((template) => ({ ...template, uri: template.uriTemplate }))];
        if (items.length === 0) return <EmptyState icon={FileText} title={t.noResources} />;
        return (
          <>
            {truncated && <Notice>{t.listTruncated}</Notice>}
            <ItemBrowser label={t.resources} param="uri" items={items} idOf={({ uri }) => uri}>
              {({ name, title, description, uri }) => (
                <>
                  <h2 className="text-base font-semibold">{title ?? name}</h2>
                  <ItemDescription text={description} />
                  <ResourceReader slug={slug} uri={uri} />
                </>
              )}
            </ItemBrowser>
          </>
        );
      }}
    </QueryView>
  );
}

function ResourceReader({ slug, uri }: { slug: string; uri: string }): ReactNode {
  const draft = useDraft(`resource.${slug}.${uri}`);
  const toolbox = useToolboxId();
  const read = useSubmit({
    mutationFn: (body: { uri: string }) =>
      callApi("POST /toolboxes/{toolbox}/servers/{slug}/resources/read", { params: { toolbox, slug }, body }),
  });
  const form = (
    <Form draft={draft} onSubmit={(field) => read.mutate({ uri: field("uri") })}>
      <Field label={t.uri} hint={uri.includes("{") && t.templateHint}>
        <Input name="uri" defaultValue={uri} required className="font-mono" />
      </Field>
      <ErrorNotice error={read.error} />
      <Button type="submit" variant="primary" busy={read.isPending} className="justify-self-start">
        {t.read}
      </Button>
    </Form>
  );
  return (
    <FormWithResult form={form}>
      {read.data?.contents.map((item) => (
        <ResourceView key={item.uri} resource={item} />
      ))}
    </FormWithResult>
  );
}
