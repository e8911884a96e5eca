import { useQuery } from "@tanstack/react-query";
import { Server } from "lucide-react";
import type { ReactNode } from "react";
import { Link, useLocation } from "wouter";
import type { ServerSummary } from "../../../workers/contract/market/servers.ts";
import type { Team } from "../../../workers/contract/teams.ts";
import { invalidate, invalidateAfter, queryClient } from "../../api/cache.ts";
import { callApi, hasStatus } from "../../api/client.ts";
import { usePagedList } from "../../api/pagination.ts";
import { useInstance } from "../../api/session.ts";
import { TEAM_COLLECTIONS } from "../../api/teams.ts";
import { listingPath } from "../../app/paths.ts";
import { AddToToolboxButton } from "../../servers/add-to-toolbox.tsx";
import { StatusBadge } from "../../servers/facts.tsx";
import { ServerIcon } from "../../servers/icon.tsx";
import { t as servers } from "../../servers/messages.ts";
import { ToolboxPicker } from "../../toolboxes/toolbox-picker.tsx";
import { type Draft, useDraft } from "../../ui/forms/draft.ts";
import { PageLayout, Section } from "../../ui/layout/page.tsx";
import { QueryList } from "../../ui/layout/query-list.tsx";
import { ListRow } from "../../ui/layout/rows.tsx";
import { ConfirmButton } from "../../ui/overlays/confirm-button.tsx";
import { Notice } from "../../ui/status/notice.tsx";
import { EmptyState, QueryView } from "../../ui/status/states.tsx";
import { factsOf, readTeamFields, TeamFields } from "./fields.tsx";
import { lastOwnerHintFor, Members } from "./members.tsx";
import { t } from "./messages.ts";
import { TeamTokens } from "./tokens.tsx";
import { TeamToolboxes } from "./toolboxes.tsx";

export default function TeamScreen({ slug }: { slug: string }): ReactNode {
  const team = useQuery({
    queryKey: ["/teams", slug],
    queryFn: () => callApi("GET /teams/{team}", { params: { team: slug } }),
  });
  // The data is still there if the user was removed from the team while its page was open.
  if (team.data && !hasStatus(team.error, 404)) return <TeamPage team={team.data} />;
  return (
    <PageLayout title={slug} width="medium">
      <QueryView query={{ ...team, data: undefined }}>{() => null}</QueryView>
    </PageLayout>
  );
}

function TeamPage({ team }: { team: Team }): ReactNode {
  const { user } = useInstance();
  const [, navigate] = useLocation();
  const draft = useDraft(`team.${team.slug}`);
  const params = { team: team.slug };
  const manages = team.role === "owner" || user?.role === "admin";

  async function save(field: (name: string) => string, { onlyChanged }: Draft): Promise<void> {
    await invalidateAfter(
      callApi("PATCH /teams/{team}", { params, body: onlyChanged(readTeamFields(field)) }),
      ...TEAM_COLLECTIONS,
    );
  }

  /** The team's queries are removed before the rest are fetched again, since they would now answer 404. */
  async function closeAfter(request: Promise<unknown>): Promise<void> {
    await request;
    navigate("/teams", { replace: true });
    queryClient.removeQueries({ queryKey: ["/teams"] });
    await invalidate(...TEAM_COLLECTIONS);
  }

  const leave = () =>
    closeAfter(callApi("DELETE /teams/{team}/members/{userId}", { params: { ...params, userId: user?.id ?? "" } }));
  const actions = (
    <>
      {manages && (
        <ConfirmButton label={t.edit} confirmLabel={t.save} title={team.name} draft={draft} action={save}>
          <TeamFields team={team} />
        </ConfirmButton>
      )}
      {team.role && (
        <ConfirmButton
          label={t.leave}
          title={t.leaveTitle(team.name)}
          description={[t.leaveHint, lastOwnerHintFor(team, team.role), team.group && t.returnsHint].join(" ")}
          action={leave}
        />
      )}
    </>
  );
  const deleteButton = (
    <ConfirmButton
      danger
      label={t.delete}
      title={t.deleteTitle(team.name)}
      description={t.deleteHint}
      action={() => closeAfter(callApi("DELETE /teams/{team}", { params }))}
    />
  );
  return (
    <PageLayout title={team.name} description={factsOf(team).join(" · ")} actions={actions} width="medium">
      {team.ownerCount === 0 && <Notice tone="warn">{t.noOwnerHint}</Notice>}
      <TeamServers team={team} />
      {team.role && <TeamToolboxes team={team} />}
      {manages && <TeamTokens team={team} />}
      {manages && <Members team={team} />}
      {manages && (
        <ul className="card">
          <ListRow title={t.deleteRow} facts={[t.deleteHint]} actions={deleteButton} />
        </ul>
      )}
    </PageLayout>
  );
}

function TeamServers({ team }: { team: Team }): ReactNode {
  const list = usePagedList("/teams", "GET /teams/{team}/servers", { params: { team: team.slug } });
  const empty = (
    <EmptyState icon={Server} title={t.noServers}>
      {t.noServersHint}
    </EmptyState>
  );
  return (
    <Section title={t.servers} actions={team.role && Boolean(list.data?.length) && <ToolboxPicker size="small" />}>
      <QueryList query={list} empty={empty}>
        {(server) => <ServerRow key={server.slug} server={server} isMember={team.role !== null} />}
      </QueryList>
    </Section>
  );
}

function ServerRow({ server, isMember }: { server: ServerSummary; isMember: boolean }): ReactNode {
  const { slug, name, status, toolCount, teams } = server;
  const title = (
    <>
      <Link href={listingPath(slug)} className="hover:underline">
        {name}
      </Link>
      <StatusBadge status={status} />
    </>
  );
  return (
    <ListRow
      icon={<ServerIcon server={server} />}
      title={title}
      facts={[slug, servers.tools(toolCount), teams && servers.limited]}
      actions={isMember && status !== "suspended" && <AddToToolboxButton server={server} size="small" />}
    />
  );
}
