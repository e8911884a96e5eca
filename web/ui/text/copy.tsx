import { Check, Copy } from "lucide-react";
import { type ReactNode, useState } from "react";
import { IconButton } from "../button.tsx";
import { t } from "../messages.ts";
import { toastError } from "../overlays/toast.tsx";

export function CopyButton({ text, label = t.copy }: { text: string; label?: string }): ReactNode {
  const [copied, setCopied] = useState(false);

  async function copy(): Promise<void> {
    try {
      await navigator.clipboard.writeText(text);
      setCopied(true);
      setTimeout(() => setCopied(false), 1500);
    } catch {
      toastError({ message: t.copyFailed });
    }
  }

  return <IconButton icon={copied ? Check : Copy} label={copied ? t.copied : label} onClick={copy} />;
}

/** Shows one value, such as a URL, a token or a command, with a button that copies it. */
export function CopyLine({ text }: { text: string }): ReactNode {
  return (
    <div className="flex items-center gap-1 rounded-md bg-sunken py-0.5 pr-0.5 pl-2.5">
      <code className="flex-1 py-1 text-xs break-all">{text}</code>
      <CopyButton text={text} />
    </div>
  );
}
