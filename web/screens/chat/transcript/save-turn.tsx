import { useQuery } from "@tanstack/react-query";
import { FlaskConical } from "lucide-react";
import { lazy, type ReactNode, Suspense, useState } from "react";
import { ownServersQuery } from "../../../api/servers.ts";
import { callsOf, type DisplayTurn } from "../../../turns/turn.ts";
import { IconButton } from "../../../ui/button.tsx";
import { Dialog } from "../../../ui/overlays/dialog.tsx";
import { Loading } from "../../../ui/status/states.tsx";
import { t } from "../messages.ts";

const SaveTurnForm = lazy(() => import("../../../tool-tests/save-turn-form.tsx"));

/** A button that saves a turn as a tool test case. It is shown only to a user who owns a server. */
export function SaveTurnButton({ turn }: { turn: DisplayTurn }): ReactNode {
  const [open, setOpen] = useState(false);
  const { data: ownServers = [] } = useQuery({
    ...ownServersQuery,
    // Every turn has this button, so by default the query would be refetched each time a turn ends.
    refetchOnMount: ({ state }) => state.isInvalidated,
  });
  const calledServers = callsOf(turn).flatMap((call) => ownServers.find(({ slug }) => slug === call.server) ?? []);
  const defaultServer = calledServers[0] ?? ownServers[0];
  if (!defaultServer) return null;
  return (
    <>
      <IconButton icon={FlaskConical} label={t.saveTurn} onClick={() => setOpen(true)} />
      {open && (
        <Dialog title={t.saveTurn} onClose={() => setOpen(false)}>
          <Suspense fallback={<Loading />}>
            <SaveTurnForm turn={turn} ownServers={ownServers} initialSlug={defaultServer.slug} />
          </Suspense>
        </Dialog>
      )}
    </>
  );
}
