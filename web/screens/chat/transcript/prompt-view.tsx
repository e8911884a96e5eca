import { SquareSlash } from "lucide-react";
import type { ReactNode } from "react";
import { InlineImage } from "../../../tools/content.tsx";
import type { DisplayMessage } from "../../../turns/turn.ts";
import { t } from "../messages.ts";
import { AttachmentChip } from "./attachment.tsx";

/** The server's prompt that a turn started from, with each of its messages under its role. */
export function PromptView({ prompt }: { prompt: NonNullable<DisplayMessage["prompt"]> }): ReactNode {
  const { server, name, messages } = prompt;
  const values = Object.entries(prompt.arguments).map(([argument, value]) => `${argument}: ${value.slice(0, 200)}`);
  return (
    <figure aria-label={t.promptOf(name, server)} className="card grid max-w-[85%]">
      <div className="grid gap-0.5 px-3 py-2 text-xs">
        <p className="flex items-center gap-1.5">
          <SquareSlash className="size-3.5 text-muted" />
          <code className="max-w-[85%] shrink-0 truncate text-[13px] font-semibold">{name}</code>{" "}
          <span className="truncate text-muted">{server}</span>
        </p>
        {values.length > 0 && <code className="line-clamp-2 text-muted">{values.join(" · ")}</code>}
      </div>
      {messages.length > 0 && (
        // biome-ignore lint/a11y/noNoninteractiveTabindex: what scrolls must be reachable by keyboard
        <ol tabIndex={0} className="grid max-h-80 gap-1.5 overflow-y-auto border-t px-3 py-2">
          {messages.map(({ role, content }, index) => (
            <li key={index} className="grid justify-items-start gap-0.5">
              {role !== messages[index - 1]?.role && <p className="text-xs font-medium text-muted">{t.roles[role]}</p>}
              {content.type === "text" && <p className="max-w-full leading-6 whitespace-pre-wrap">{content.text}</p>}
              {content.type === "image" && <InlineImage src={content.url} />}
              {content.type === "attachment" && <AttachmentChip attachment={content} />}
            </li>
          ))}
        </ol>
      )}
    </figure>
  );
}
