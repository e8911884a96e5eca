import { useMutation } from "@tanstack/react-query";
import { Check, KeyRound, Plus } from "lucide-react";
import { lazy, type ReactNode, Suspense, useState } from "react";
import { useLocation } from "wouter";
import type { ServerSummary } from "../../workers/contract/servers.ts";
import { useUser } from "../api/session.ts";
import { changeBinding, useBinding, useToolbox } from "../api/toolbox.ts";
import { signInPath } from "../app/places.ts";
import { Button } from "../ui/button.tsx";
import { Badge } from "../ui/notice.tsx";
import { toastError } from "../ui/toast.tsx";
import { t } from "./messages.ts";

const ConnectDialog = lazy(async () => ({ default: (await import("./connect.tsx")).ConnectDialog }));

/** Takes a server from the market to the toolbox: Add, then Connect if it wants credentials, then Added. */
export function AddButton({ server, size }: { server: ServerSummary; size?: "small" }): ReactNode {
  const user = useUser();
  const binding = useBinding(server.slug);
  const unknown = useToolbox().isPending && user !== null;
  const [, navigate] = useLocation();
  const [connecting, setConnecting] = useState(false);
  const add = useMutation({
    mutationFn: () => changeBinding(server.slug, {}),
    onSuccess: () => setConnecting(server.auth.type !== "none"),
    onError: toastError,
  });

  // Or every load would offer to add what is already there.
  if (unknown) return null;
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
