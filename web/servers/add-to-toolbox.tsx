import { Check, KeyRound, Plus } from "lucide-react";
import { lazy, type ReactNode, Suspense, useState } from "react";
import { useLocation } from "wouter";
import type { ServerSummary } from "../../workers/contract/market/servers.ts";
import { changeToolboxItem, useBinding, useToolbox } from "../api/bindings.ts";
import { useUser } from "../api/session.ts";
import { useMayChangeToolbox, useToolboxId } from "../api/toolboxes.ts";
import { signInPath } from "../app/paths.ts";
import { Button } from "../ui/button.tsx";
import { useSubmit } from "../ui/forms/submit.ts";
import { toastError } from "../ui/overlays/toast.tsx";
import { Badge } from "../ui/status/notice.tsx";
import { ConnectionBadge, connectionStateOf, needsConnecting } from "./connection-state.tsx";
import { t } from "./messages.ts";

const ConnectDialog = lazy(async () => ({ default: (await import("./connect.tsx")).ConnectDialog }));

/** Adds a server to the toolbox. It reads Add, then Connect until the server has a credential that it has not refused, then Added. */
export function AddToToolboxButton({ server, size }: { server: ServerSummary; size?: "small" }): ReactNode {
  const user = useUser();
  const toolbox = useToolboxId();
  const mayChange = useMayChangeToolbox();
  const binding = useBinding(server.slug);
  const toolboxLoading = useToolbox().isPending && user !== null;
  const [, navigate] = useLocation();
  const [connecting, setConnecting] = useState(false);
  const add = useSubmit({
    mutationFn: () => changeToolboxItem(toolbox, server.slug, {}),
    onSuccess: (item) => setConnecting(needsConnecting(item)),
    onError: toastError,
  });

  // Nothing is shown until the toolbox has loaded, or each page load would offer to add servers that are already in it.
  if (toolboxLoading) return null;
  if (!binding && !mayChange)
    return (
      <Button size={size} icon={Plus} title={t.ownersChange} disabled>
        {t.add}
      </Button>
    );
  if (!binding) {
    const onClick = (): void => (user ? add.mutate() : navigate(signInPath()));
    return (
      <Button size={size} icon={Plus} aria-label={t.addNamed(server.name)} busy={add.isPending} onClick={onClick}>
        {t.add}
      </Button>
    );
  }
  const state = connectionStateOf(binding);
  // A card in a list has no room for the button that adds an optional key.
  const offersKey = state === "open" && binding.authType !== "none" && !size;
  return (
    <span className="flex items-center gap-2">
      {state === "open" || state === "accepted" ? (
        <Badge tone="good" icon={Check}>
          {t.added}
        </Badge>
      ) : (
        state !== "required" && <ConnectionBadge binding={binding} />
      )}
      {needsConnecting(binding) && (
        <Button size={size} icon={KeyRound} aria-label={t.connectTo(server.name)} onClick={() => setConnecting(true)}>
          {t.connect}
        </Button>
      )}
      {offersKey && (
        <Button icon={KeyRound} onClick={() => setConnecting(true)}>
          {t.addKey}
        </Button>
      )}
      <Suspense>{connecting && <ConnectDialog to={binding} onClose={() => setConnecting(false)} />}</Suspense>
    </span>
  );
}
