import type { ReactNode } from "react";
import type { Server } from "../../../../workers/contract/market/servers.ts";
import { Disclosure } from "../../../ui/layout/disclosure.tsx";
import { Badge } from "../../../ui/status/notice.tsx";
import { Json } from "../../../ui/text/code.tsx";
import { t } from "../messages.ts";
import { ItemBrowser, ItemDescription } from "./item-browser.tsx";

/** Shows a revision's prompts to a visitor who cannot send the server a request yet. */
export function PromptDefinitions({ server }: { server: Server }): ReactNode {
  return (
    <ItemBrowser label={t.prompts} param="prompt" items={server.prompts}>
      {(prompt) => (
        <Definition of={prompt}>
          <dl className="grid gap-2 empty:hidden">
            {prompt.arguments?.map(({ name, description, required }, index) => (
              <div key={index}>
                <dt>
                  <code className="text-[13px] font-medium">{name}</code> {required && <Badge>{t.required}</Badge>}
                </dt>
                <dd className="text-muted">{description}</dd>
              </div>
            ))}
          </dl>
        </Definition>
      )}
    </ItemBrowser>
  );
}

/** Shows a revision's resource templates to such a visitor. */
export function TemplateDefinitions({ server }: { server: Server }): ReactNode {
  return (
    <ItemBrowser
      label={t.resources}
      param="uri"
      items={server.resourceTemplates}
      idOf={({ uriTemplate }) => uriTemplate}
    >
      {(template) => (
        <Definition of={template}>
          <code className="text-[13px]">{template.uriTemplate}</code>
        </Definition>
      )}
    </ItemBrowser>
  );
}

interface DefinitionProps {
  of: Server["prompts" | "resourceTemplates"][number];
  children: ReactNode;
}

function Definition({ of: definition, children }: DefinitionProps): ReactNode {
  return (
    <>
      <h2 className="text-base font-semibold">{definition.title ?? definition.name}</h2>
      <ItemDescription text={definition.description} />
      <div className="card grid gap-3 p-4">
        {children}
        <p className="text-muted">{t.connectToUse}</p>
      </div>
      <Disclosure summary={t.definition}>
        <Json value={definition} />
      </Disclosure>
    </>
  );
}
