import { skipToken, useQuery } from "@tanstack/react-query";
import { type ReactNode, useEffect, useMemo, useRef, useState } from "react";
import { parseJson } from "../../../workers/contract/json.ts";
import type { ToolResult } from "../../../workers/contract/protocol/mcp.ts";
import { fetchUrl } from "../../api/client.ts";
import type { DisplayCall } from "../../turns/turn.ts";
import { Disclosure } from "../../ui/layout/disclosure.tsx";
import { Code } from "../../ui/text/code.tsx";
import { AppFailure, AppFrame } from "../app-frame.tsx";
import { t } from "../messages.ts";
import { openDialogueHost, toMcpResult } from "./dialogue-host.ts";
import { QuestionCard } from "./question-card.tsx";
import { openQuestions, type Question } from "./questions.ts";

export interface CallAppProps {
  dialogueId: string;
  call: DisplayCall;
  url: string;
  /** Sends a message of the user's in the dialogue. */
  send: (text: string) => Promise<void>;
  /** Called when the app fails or is closed, so that the plain result can take its place. */
  onEnd: () => void;
}

/** Shows the app of a dialogue's call, with the questions that it has for the user. */
export default function CallApp({ dialogueId, call, url, send, onEnd }: CallAppProps): ReactNode {
  const { callId, server, tool, result } = call;
  const [question, setQuestion] = useState<Question>();
  const [context, setContext] = useState("");
  const [runs, setRuns] = useState(0);
  const latest = useRef({ send, runs });
  latest.current = { send, runs };

  // Each run of the app has its own host, so no question outlives the run that asked it.
  const host = useMemo(
    () =>
      openDialogueHost({
        dialogueId,
        callId,
        ask: openQuestions((first) => latest.current.runs === runs && setQuestion(first)),
        send: (text) => latest.current.send(text),
        onContext: setContext,
      }),
    [dialogueId, callId, runs],
  );

  const wholeUrl = result?.url;
  const whole = useQuery({
    queryKey: ["whole result", wholeUrl],
    queryFn: wholeUrl ? async (): Promise<ToolResult> => parseJson(await (await fetchUrl(wholeUrl)).text()) : skipToken,
    staleTime: Number.POSITIVE_INFINITY,
    gcTime: 0,
  });
  const shownResult = wholeUrl ? whole.data : result;
  const input = result?.editedArguments ?? call.arguments;
  const shown = useMemo(
    () => ({ callId, tool, arguments: input, result: shownResult && toMcpResult(shownResult) }),
    [callId, tool, input, shownResult],
  );

  function end(): void {
    setRuns(runs + 1);
    setQuestion(undefined);
    onEnd();
  }

  useEffect(() => {
    if (whole.error) end();
  }, [whole.error]);

  if (whole.error) return <AppFailure error={whole.error} onRestart={() => void whole.refetch()} />;
  return (
    <AppFrame url={url} server={server} call={shown} host={host} isLayoutLocked={question !== undefined} onEnd={end}>
      {question && <QuestionCard key={question.id} question={question} />}
      {context && (
        <div className="max-h-[40dvh] shrink-0 overflow-y-auto border-t px-3 py-1.5">
          <Disclosure summary={t.context}>
            <Code text={context} />
          </Disclosure>
        </div>
      )}
    </AppFrame>
  );
}
