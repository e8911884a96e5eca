import type { ReactNode } from "react";

export function ReviewerNote({ text }: { text: string | null }): ReactNode {
  return text && <blockquote className="border-l-2 border-edge pl-3 whitespace-pre-wrap">{text}</blockquote>;
}
