import { useQuery } from "@tanstack/react-query";
import { FlaskConical } from "lucide-react";
import { lazy, type ReactNode, Suspense, useState } from "react";
import { ownServersQuery } from "../../api/servers.ts";
import { callsOf, type Turn } from "../../turns/turn.ts";
import { IconButton } from "../../ui/button.tsx";
import { Dialog } from "../../ui/dialog.tsx";
import { Loading } from "../../ui/states.tsx";
import { t } from "./messages.ts";

const TurnCase = lazy(() => import("../../tool-tests/turn-case.tsx"));

/** Nothing for a user who has no server of their own. */
export function SaveTurnButton({ turn }: { turn: Turn }): ReactNode {
  const [open, setOpen] = useState(false);
  const { data: own = [] } = useQuery({
    ...ownServersQuery,
    // Every turn has this button, and each would ask again as it ends.
    refetchOnMount: ({ state }) => state.isInvalidated,
  });
  const called = callsOf(turn).flatMap((call) => own.find(({ slug }) => slug === call.server) ?? []);
  const likeliest = called[0] ?? own[0];
  if (!likeliest) return null;
  return (
    <>
      <IconButton icon={FlaskConical} label={t.saveTurn} onClick={() => setOpen(true)} />
      {open && (
        <Dialog title={t.saveTurn} onClose={() => setOpen(false)}>
          <Suspense fallback={<Loading />}>
            <TurnCase turn={turn} own={own} initialSlug={likeliest.slug} />
          </Suspense>
        </Dialog>
      )}
    </>
  );
}
