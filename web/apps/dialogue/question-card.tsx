import { ExternalLink } from "lucide-react";
import { type ReactNode, useEffect, useRef, useState } from "react";
import { useMayChangeToolbox } from "../../api/toolboxes.ts";
import { t as turns } from "../../turns/messages.ts";
import { Button } from "../../ui/button.tsx";
import { useSubmit } from "../../ui/forms/submit.ts";
import { ErrorNotice } from "../../ui/status/notice.tsx";
import { Code, Json } from "../../ui/text/code.tsx";
import { t } from "../messages.ts";
import type { Question, Subject } from "./questions.ts";

/** An app chooses when it asks. The buttons wait this long, so that it cannot put one under a press on its way. */
const ARMING_MS = 600;

function describe({ method, params }: Subject): { title: string; detail: ReactNode; verb: ReactNode } {
  switch (method) {
    case "tools/call":
      return {
        title: t.callTitle(params.name),
        detail: <Json value={params.arguments} showsInvisible />,
        verb: turns.allow,
      };
    case "ui/message":
      return { title: t.messageTitle, detail: <Code text={params.text} />, verb: t.send };
    case "ui/open-link": {
      const { host, pathname } = new URL(params.url);
      const verb = (
        <>
          <ExternalLink />
          <span className="truncate">{turns.open(host || pathname)}</span>
        </>
      );
      return { title: t.linkTitle, detail: <Code text={params.url} />, verb };
    }
  }
}

/** Asks the user about something that an app wants. It is outside the frame, where the app can neither draw nor press. */
export function QuestionCard({ question }: { question: Question }): ReactNode {
  const { title, detail, verb } = describe(question.subject);
  const accept = useSubmit({ mutationFn: question.accept });
  const mayChange = useMayChangeToolbox();
  const card = useRef<HTMLFieldSetElement>(null);
  const [isArmed, setArmed] = useState(false);
  useEffect(() => {
    // The user is in the app if its frame has the focus. An app that they are not using must not move the page.
    const frame = card.current?.parentElement?.querySelector("iframe");
    if (frame === document.activeElement) card.current?.scrollIntoView({ block: "nearest" });
    const timer = setTimeout(() => setArmed(true), ARMING_MS);
    return () => clearTimeout(timer);
  }, []);
  return (
    <fieldset
      ref={card}
      aria-label={title}
      className="grid max-h-[70dvh] shrink-0 gap-3 overflow-y-auto border-t border-warn/50 bg-canvas p-3 last:rounded-b-lg"
    >
      <p role="status" className="font-semibold">
        {title}
      </p>
      {detail}
      <div className="flex flex-wrap gap-2">
        <Button variant="primary" disabled={!isArmed} busy={accept.isPending} onClick={() => accept.mutate(false)}>
          {verb}
        </Button>
        {mayChange && question.subject.method === "tools/call" && (
          <Button disabled={!isArmed || accept.isPending} onClick={() => accept.mutate(true)}>
            {turns.alwaysAllow}
          </Button>
        )}
        <Button disabled={!isArmed || accept.isPending} onClick={question.decline}>
          {turns.decline}
        </Button>
      </div>
      <ErrorNotice error={accept.error} />
    </fieldset>
  );
}
