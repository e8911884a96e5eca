import { useQuery } from "@tanstack/react-query";
import { MessageSquare, ScrollText } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "wouter";
import type { Server } from "../../../../workers/contract/market/servers.ts";
import type { Prompt } from "../../../../workers/contract/protocol/resources.ts";
import { promptsQuery, useFillPrompt } from "../../../api/prompts.ts";
import { useToolboxId } from "../../../api/toolboxes.ts";
import { chatPath } from "../../../app/paths.ts";
import { ContentBlock } from "../../../tools/content.tsx";
import { PromptForm, promptToText } from "../../../tools/prompt-form.tsx";
import { Button, buttonClass } from "../../../ui/button.tsx";
import { Badge, ErrorNotice, Notice } from "../../../ui/status/notice.tsx";
import { EmptyState, QueryView } from "../../../ui/status/states.tsx";
import { t } from "../messages.ts";
import { FormWithResult, ItemBrowser, ItemDescription } from "./item-browser.tsx";

export default function PromptsTab({ server: { slug } }: { server: Server }): ReactNode {
  return (
    <QueryView query={useQuery(promptsQuery(useToolboxId(), slug))}>
      {({ prompts, truncated }) =>
        prompts.length === 0 ? (
          <EmptyState icon={ScrollText} title={t.noPrompts} />
        ) : (
          <>
            {truncated && <Notice>{t.listTruncated}</Notice>}
            <ItemBrowser label={t.prompts} param="prompt" items={prompts}>
              {(prompt) => (
                <>
                  <h2 className="text-base font-semibold">{prompt.title ?? prompt.name}</h2>
                  <ItemDescription text={prompt.description} />
                  <PromptRunner slug={slug} prompt={prompt} />
                </>
              )}
            </ItemBrowser>
          </>
        )
      }
    </QueryView>
  );
}

function PromptRunner({ slug, prompt }: { slug: string; prompt: Prompt }): ReactNode {
  const fill = useFillPrompt(slug);
  const form = (
    <>
      <PromptForm
        slug={slug}
        target={{ type: "ref/prompt", name: prompt.name }}
        fields={prompt.arguments}
        onSubmit={(values) => fill.mutate({ name: prompt.name, arguments: values })}
      >
        <Button type="submit" variant="primary" busy={fill.isPending} className="justify-self-start">
          {t.preview}
        </Button>
      </PromptForm>
      <ErrorNotice error={fill.error} />
    </>
  );
  return (
    <FormWithResult form={form}>
      {fill.data && (
        <>
          {fill.data.messages.map(({ role, content }, index) => (
            <div key={index} className="grid gap-1 *:first:justify-self-start">
              <Badge>{role}</Badge>
              <ContentBlock block={content} />
            </div>
          ))}
          <Link href={chatPath(slug, promptToText(fill.data))} className={`${buttonClass()} justify-self-start`}>
            <MessageSquare />
            {t.useInChat}
          </Link>
        </>
      )}
    </FormWithResult>
  );
}
