import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { Redirect } from "wouter";
import { callApi, hasStatus } from "../../../api/client.ts";
import { useUser } from "../../../api/session.ts";
import { signInPath } from "../../../app/paths.ts";
import { formatTime } from "../../../i18n/format.ts";
import { PageLayout } from "../../../ui/layout/page.tsx";
import { QueryView } from "../../../ui/status/states.tsx";
import { t } from "./messages.ts";
import { SnapshotView } from "./snapshot.tsx";

/** The page of a share's link. */
export default function SharedDialogue({ id }: { id: string }): ReactNode {
  const user = useUser();
  const snapshot = useQuery({
    queryKey: ["snapshot", id, user?.id],
    queryFn: () => callApi("GET /shares/{id}", { params: { id } }),
    enabled: user !== undefined,
    staleTime: Number.POSITIVE_INFINITY,
    gcTime: 0,
  });
  if (hasStatus(snapshot.error, 401) && user === null) return <Redirect href={signInPath()} replace />;
  const { data } = snapshot;
  return (
    <PageLayout
      width="medium"
      title={data?.title ?? t.shared}
      description={data && t.snapshotOf(formatTime(data.createdAt))}
    >
      <meta name="robots" content="noindex, nofollow" />
      <QueryView query={snapshot}>{({ records }) => <SnapshotView records={records} />}</QueryView>
    </PageLayout>
  );
}
