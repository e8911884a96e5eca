import { Check, KeyRound, Plus } from "lucide-react";
import { lazy, type ReactNode, Suspense, useState } from "react";
import { useLocation } from "wouter";
import type { ServerSummary } from "../../workers/contract/servers.ts";
import { useUser } from "../api/session.ts";
import { changeToolboxItem, useBinding, useToolbox } from "../api/toolbox.ts";
import { signInPath } from "../app/paths.ts";
import { Button } from "../ui/button.tsx";
import { useSubmit } from "../ui/forms/submit.ts";
import { toastError } from "../ui/overlays/toast.tsx";
import { Badge } from "../ui/status/notice.tsx";
import { t } from "./messages.ts";

const ConnectDialog = lazy(async () => ({ default: (await import("./connect.tsx")).ConnectDialog }));

/** Adds a server to the toolbox. It reads Add, then Connect if the server requires credentials, then Added. */
export function AddToToolboxButton({ server, size }: { server: ServerSummary; size?: "small" }): ReactNode {
  const user = useUser();
  const binding = useBinding(server.slug);
  const toolboxLoading = useToolbox().isPending && user !== null;
  const [, navigate] = useLocation();
  const [connecting, setConnecting] = useState(false);
  const add = useSubmit({
    mutationFn: () => changeToolboxItem(server.slug, {}),
    onSuccess: () => setConnecting(server.auth.type !== "none"),
    onError: toastError,
  });

  // Nothing is shown until the toolbox has loaded, or each page load would offer to add servers that are already in it.
  if (toolboxLoading) return null;
  if (!binding) {
    const onClick = (): void => (user ? add.mutate() : navigate(signInPath()));
    return (
      <Button size={size} icon={Plus} aria-label={t.addNamed(server.name)} busy={add.isPending} onClick={onClick}>
        {t.add}
      </Button>
    );
  }
  if (binding.auth === "ready") {
    return (
      <Badge tone="good" icon={Check}>
        {t.added}
      </Badge>
    );
  }
  return (
    <>
      <Button size={size} icon={KeyRound} aria-label={t.connectTo(server.name)} onClick={() => setConnecting(true)}>
        {t.connect}
      </Button>
      <Suspense>{connecting && <ConnectDialog to={binding} onClose={() => setConnecting(false)} />}</Suspense>
    </>
  );
}
