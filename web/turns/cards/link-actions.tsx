import { BookOpen, Paperclip } from "lucide-react";
import type { ReactNode } from "react";
import type { ResourceAttachment } from "../../../workers/contract/chat/dialogues.ts";
import { callApi } from "../../api/client.ts";
import { type ResourceLinkContent, ResourceView } from "../../tools/content.tsx";
import { Button } from "../../ui/button.tsx";
import { useSubmit } from "../../ui/forms/submit.ts";
import { ErrorNotice } from "../../ui/status/notice.tsx";
import { t } from "../messages.ts";

interface LinkActionsProps {
  dialogueId: string;
  /** The server whose result has the link. */
  server: string;
  link: ResourceLinkContent;
  /** Adds the resource to the next message, where there is a composer. */
  onAttach: ((resource: ResourceAttachment) => void) | undefined;
}

/** The buttons under a `resource_link` in a call's result, and the resource once it has been opened. */
export function LinkActions({ dialogueId, server, link: { uri, name }, onAttach }: LinkActionsProps): ReactNode {
  const read = useSubmit({
    mutationFn: () =>
      callApi("POST /dialogues/{id}/resources/read", { params: { id: dialogueId }, body: { server, uri } }),
  });
  return (
    <div className="mt-1 grid w-full gap-2">
      <div className="flex gap-2">
        <Button size="small" icon={BookOpen} busy={read.isPending} onClick={() => read.mutate()}>
          {t.openLink}
        </Button>
        {onAttach && (
          <Button size="small" icon={Paperclip} onClick={() => onAttach({ server, uri, name })}>
            {t.attachLink}
          </Button>
        )}
      </div>
      <ErrorNotice error={read.error} />
      {read.data?.contents.length === 0 && <p className="text-muted">{t.emptyResource}</p>}
      {read.data?.contents.map((contents, index) => (
        <ResourceView key={index} resource={contents} />
      ))}
    </div>
  );
}
