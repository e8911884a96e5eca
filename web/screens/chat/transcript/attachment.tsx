import { useQuery } from "@tanstack/react-query";
import { AtSign, Download, FileText, TriangleAlert } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { AttachmentContent } from "../../../../workers/contract/chat/records.ts";
import { fetchUrl } from "../../../api/client.ts";
import { formatBytes } from "../../../i18n/format.ts";
import { InlineImage } from "../../../tools/content.tsx";
import type { DisplayAttachment } from "../../../turns/turn.ts";
import { buttonClass } from "../../../ui/button.tsx";
import { Dialog } from "../../../ui/overlays/dialog.tsx";
import { Notice } from "../../../ui/status/notice.tsx";
import { QueryView } from "../../../ui/status/states.tsx";
import { Code } from "../../../ui/text/code.tsx";
import { Explained } from "../../../ui/text/explained.tsx";
import { Chip } from "../chip.tsx";
import { t } from "../messages.ts";

/** An attachment of a sent message. It opens to show what the model reads of it. */
export function AttachmentChip({ attachment }: { attachment: DisplayAttachment }): ReactNode {
  const [open, setOpen] = useState(false);
  const { name, server } = attachment;
  const icon = server ? AtSign : FileText;
  if (attachment.url === undefined) return <Chip icon={icon} name={name} detail={server} />;
  const { size, unreadable } = attachment;
  return (
    <>
      <Chip
        icon={unreadable ? TriangleAlert : icon}
        name={name}
        detail={unreadable ? t.unreadable : (server ?? formatBytes(size))}
        onOpen={() => setOpen(true)}
      />
      {open && <AttachmentDialog attachment={attachment} onClose={() => setOpen(false)} />}
    </>
  );
}

function AttachmentDialog({ attachment, onClose }: { attachment: AttachmentContent; onClose: () => void }): ReactNode {
  const { name, mimeType, url, size, text, unreadable, server, uri } = attachment;
  const facts = [server, uri !== name && uri, mimeType, formatBytes(size)].filter(Boolean).join(" · ");
  return (
    <Dialog title={name} description={facts} onClose={onClose}>
      {text && text.url !== url && <p className="text-xs text-muted">{t.pdfText}</p>}
      {text && <FileContents url={text.url} />}
      {unreadable && (
        <Notice tone="warn">
          <Explained of={unreadable} />
        </Notice>
      )}
      {!text && !unreadable && <InlineImage src={url} alt={name} />}
      <a href={url} download={name.split("/").at(-1)} className={`${buttonClass()} self-start`}>
        <Download />
        {t.download}
      </a>
    </Dialog>
  );
}

function FileContents({ url }: { url: string }): ReactNode {
  const contents = useQuery({
    queryKey: ["file", url],
    queryFn: () => fetchUrl(url).then((response) => response.text()),
    staleTime: Number.POSITIVE_INFINITY,
  });
  return <QueryView query={contents}>{(text) => <Code text={text} />}</QueryView>;
}
