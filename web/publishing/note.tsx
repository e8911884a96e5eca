import type { ReactNode } from "react";

/** What a reviewer wrote to an owner. */
export function Note({ text }: { text: string | null }): ReactNode {
  return text && <blockquote className="border-l-2 border-edge pl-3 whitespace-pre-wrap">{text}</blockquote>;
}
