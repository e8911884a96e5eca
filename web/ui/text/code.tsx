import { type ReactNode, useMemo, useState } from "react";
import { formatNumber } from "../../i18n/format.ts";
import { escapeInvisible, formatJson } from "../../json.ts";
import { Button } from "../button.tsx";
import { t } from "../messages.ts";
import { CopyButton } from "./copy.tsx";

/**
 * Longer text is truncated until the user expands it. It is then not highlighted, because one span per token would
 * stall the page.
 */
const SHOWN_CHARACTERS = 20_000;

const JSON_TOKEN = /("(?:[^"\\\n]|\\.)*")(\s*:)?|-?\d[\d.eE+-]*|\b(?:true|false|null)\b/g;

function highlightJson(text: string): ReactNode[] {
  const parts: ReactNode[] = [];
  let end = 0;
  for (const { 0: token, 1: string, 2: colon, index } of text.matchAll(JSON_TOKEN)) {
    if (string && !colon) continue;
    parts.push(
      text.slice(end, index),
      <span key={index} className={colon ? "text-muted" : "text-accent"}>
        {token}
      </span>,
    );
    end = index + token.length;
  }
  return [...parts, text.slice(end)];
}

interface CodeProps {
  text: string;
  language?: string | undefined;
}

export function Code({ text, language }: CodeProps): ReactNode {
  const [expanded, setExpanded] = useState(false);
  const shown = expanded ? text : text.slice(0, SHOWN_CHARACTERS);
  const highlighted = language === "json" && !expanded;
  const content = useMemo(() => (highlighted ? highlightJson(shown) : shown), [highlighted, shown]);
  return (
    <div className="relative rounded-md bg-sunken">
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: what scrolls must be reachable by keyboard */}
      <pre tabIndex={0} className="max-h-96 overflow-auto rounded-md py-2 pr-9 pl-3 text-xs/5 whitespace-pre-wrap">
        <code>{content}</code>
      </pre>
      <div className="absolute top-1 right-1">
        <CopyButton text={text} />
      </div>
      {shown.length < text.length && (
        <Button size="small" className="m-2" onClick={() => setExpanded(true)}>
          {t.showAll(formatNumber(text.length))}
        </Button>
      )}
    </div>
  );
}

interface JsonProps {
  value: unknown;
  /** Set for arguments that the user is to approve, which must not be able to read otherwise than they are. */
  showsInvisible?: boolean;
}

export function Json({ value, showsInvisible }: JsonProps): ReactNode {
  const text = useMemo(
    () => (showsInvisible ? escapeInvisible(formatJson(value)) : formatJson(value)),
    [value, showsInvisible],
  );
  return <Code text={text} language="json" />;
}
