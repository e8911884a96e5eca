import { lazy, type ReactNode, Suspense } from "react";
import { navigate } from "wouter/use-browser-location";
import type { CallAppProps } from "../../apps/dialogue/call-app.tsx";
import { Notice } from "../../ui/status/notice.tsx";
import { t } from "../messages.ts";
import type { CallStatus } from "../status.ts";
import type { DisplayCall } from "../turn.ts";
import { getLiveDialogue } from "../use-live-dialogue.ts";

const CallApp = lazy<(props: CallAppProps) => ReactNode>(() =>
  import("../../apps/dialogue/call-app.tsx").catch(() => ({ default: CodeMissing })),
);

function CodeMissing(): ReactNode {
  return (
    <div className="p-3">
      <Notice tone="warn">{t.appCodeMissing}</Notice>
    </div>
  );
}

interface AppSlotProps extends Pick<CallAppProps, "dialogueId" | "call" | "onEnd"> {
  status: CallStatus;
  /** Sends a message in the chat. Where there is none, the message is sent in the dialogue, which is then opened. */
  send?: CallAppProps["send"] | undefined;
}

/** The place of a call's app in its card. It is empty for a call without one, and loads no code then. */
export function AppSlot({ status, send, ...props }: AppSlotProps): ReactNode {
  const { dialogueId, call } = props;
  if (!call.app || !showsApp(call, status)) return null;

  async function sendAndOpen(text: string): Promise<void> {
    await getLiveDialogue(dialogueId).send({ text }, null);
    navigate(`/chat/${dialogueId}`);
  }

  return (
    <div className="border-t empty:hidden">
      <Suspense>
        <CallApp {...props} url={call.app.url} send={send ?? sendAndOpen} />
      </Suspense>
    </div>
  );
}

/**
 * An app is shown while its call runs, and with a result that its server wrote. It may have a network of its own, so it
 * gets only arguments that the server has been sent. Those of an approved call are known with its result.
 */
function showsApp({ result, needsApproval }: DisplayCall, status: CallStatus): boolean {
  return result ? !result.cause && !result.problem : status === "running" && !needsApproval;
}
