import { Download, FileText, Link2 } from "lucide-react";
import { createContext, type ReactNode, use, useMemo } from "react";
import { decodeText } from "../../workers/contract/chat/file-kinds.ts";
import type { McpContent, ResourceContents, ToolResult } from "../../workers/contract/protocol/mcp.ts";
import { indentJson, tryParseJson } from "../json.ts";
import { ExternalLink, RemoteImage } from "../markdown/links.tsx";
import { buttonClass } from "../ui/button.tsx";
import { Disclosure } from "../ui/layout/disclosure.tsx";
import { Code, Json } from "../ui/text/code.tsx";
import { t } from "./messages.ts";

/**
 * Matches the URL of a file stored with a dialogue or a share, such as an image of a truncated result. An MCP server could link to
 * any other Madang path, and those must not be loaded.
 */
const DIALOGUE_FILE_URL = /^\/api\/v1\/(dialogues|shares)\/[\w-]+\/files\/[\w-]+$/;

export type ResourceLinkContent = Extract<McpContent, { type: "resource_link" }>;

/** Renders what can be done with a link, where it is known which server the link belongs to. */
export const LinkActionsContext = createContext<((link: ResourceLinkContent) => ReactNode) | undefined>(undefined);

export function ResultContent({ result: { content, structuredContent } }: { result: ToolResult }): ReactNode {
  const structured = structuredContent !== undefined && <Json value={structuredContent} />;
  if (content.length === 0) return structured || <p className="text-muted">{t.noContent}</p>;
  return (
    <>
      {content.map((block, index) => (
        <ContentBlock key={index} block={block} />
      ))}
      {structured && <Disclosure summary={t.structured}>{structured}</Disclosure>}
    </>
  );
}

export function ContentBlock({ block }: { block: McpContent }): ReactNode {
  switch (block.type) {
    case "text":
      return <TextOrJson text={block.text} />;
    case "image":
    case "audio":
      return <Media mimeType={block.mimeType} data={block.data} name={block.type} />;
    case "resource":
      return <ResourceView resource={block.resource} />;
    case "resource_link":
      return <ResourceLink link={block} />;
    default:
      return <Json value={block} />;
  }
}

export function TextOrJson({ text }: { text: string }): ReactNode {
  const json = useMemo(() => (/^\s*[[{]/.test(text) && tryParseJson(text) ? indentJson(text) : null), [text]);
  return json ? <Code text={json} language="json" /> : <Code text={text} />;
}

export function InlineImage({ src, alt = t.image }: { src: string; alt?: string }): ReactNode {
  return <img src={src} alt={alt} className="max-h-80 max-w-full justify-self-start rounded-md border" />;
}

function Media({ mimeType, data, name }: { mimeType: string; data: string; name: string }): ReactNode {
  const src = `data:${mimeType};base64,${data}`;
  if (mimeType.startsWith("image/")) return <InlineImage src={src} />;
  // biome-ignore lint/a11y/useMediaCaption: MCP gives audio no captions
  if (mimeType.startsWith("audio/")) return <audio controls src={src} className="max-w-full" />;
  return (
    <p>
      <a
        href={`data:application/octet-stream;base64,${data}`}
        download={name}
        className={buttonClass({ size: "small" })}
      >
        <Download />
        {t.download}
      </a>
    </p>
  );
}

export function ResourceView({
  resource: { uri, mimeType = "", text, blob },
}: {
  resource: ResourceContents;
}): ReactNode {
  return (
    <div className="grid gap-1.5">
      <p className="flex items-center gap-1.5 text-xs text-muted">
        <FileText className="size-3.5" />
        <code>{uri}</code> <span className="max-w-1/2 shrink-0">{mimeType}</span>
      </p>
      {text !== undefined && <TextOrJson text={text} />}
      {blob !== undefined && mimeType.startsWith("text/") && <TextBlob data={blob} />}
      {blob !== undefined && <Media mimeType={mimeType} data={blob} name={uri.split("/").at(-1) ?? ""} />}
    </div>
  );
}

/** Shows a text that its server sent in base64. */
function TextBlob({ data }: { data: string }): ReactNode {
  const text = useMemo(() => {
    try {
      return decodeText(Uint8Array.from(atob(data), (character) => character.charCodeAt(0)));
    } catch {
      return undefined;
    }
  }, [data]);
  return text && <TextOrJson text={text} />;
}

function ResourceLink({ link }: { link: ResourceLinkContent }): ReactNode {
  const { uri, name, description, mimeType } = link;
  const renderActions = use(LinkActionsContext);
  const isImage = mimeType?.startsWith("image/");
  if (isImage && DIALOGUE_FILE_URL.test(uri)) return <InlineImage src={uri} />;
  return (
    <div className="flex gap-2 rounded-md border px-2.5 py-2">
      <Link2 className="mt-0.5 text-muted" />
      <div className="grid flex-1 justify-items-start gap-0.5">
        {DIALOGUE_FILE_URL.test(uri) ? (
          <a href={uri} download className="link">
            {name}
          </a>
        ) : (
          <ExternalLink href={uri}>{name}</ExternalLink>
        )}
        <code className="text-xs text-muted">{uri}</code>
        {description && <p className="text-muted">{description}</p>}
        {isImage && <RemoteImage src={uri} alt={name} />}
        {!DIALOGUE_FILE_URL.test(uri) && renderActions?.(link)}
      </div>
    </div>
  );
}
