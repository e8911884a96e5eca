import { Plus, UsersRound } from "lucide-react";
import type { ReactNode } from "react";
import { Link, useLocation } from "wouter";
import type { Team } from "../../../workers/contract/teams.ts";
import { invalidateAfter } from "../../api/cache.ts";
import { callApi } from "../../api/client.ts";
import { usePagedList } from "../../api/pagination.ts";
import { useInstance } from "../../api/session.ts";
import { TEAM_ROLES } from "../../teams/messages.ts";
import { useDraft } from "../../ui/forms/draft.ts";
import { Field, Input } from "../../ui/forms/field.tsx";
import { PageLayout } from "../../ui/layout/page.tsx";
import { QueryList } from "../../ui/layout/query-list.tsx";
import { ListRow } from "../../ui/layout/rows.tsx";
import { ConfirmButton } from "../../ui/overlays/confirm-button.tsx";
import { Badge } from "../../ui/status/notice.tsx";
import { EmptyState } from "../../ui/status/states.tsx";
import { factsOf, readTeamFields, TeamFields } from "./fields.tsx";
import { t } from "./messages.ts";

export default function Teams(): ReactNode {
  const { user } = useInstance();
  const teams = usePagedList("/teams", "GET /teams");
  const empty = (
    <EmptyState icon={UsersRound} title={t.noTeams}>
      {t.noTeamsHint}
    </EmptyState>
  );
  return (
    <PageLayout
      title={t.teams}
      description={t.teamsHint}
      actions={user?.role === "admin" && <NewTeamButton />}
      width="medium"
    >
      <QueryList query={teams} empty={empty}>
        {(team) => <TeamRow key={team.id} team={team} />}
      </QueryList>
    </PageLayout>
  );
}

function TeamRow({ team }: { team: Team }): ReactNode {
  const title = (
    <>
      <Link href={`/teams/${team.slug}`} className="hover:underline">
        {team.name}
      </Link>
      {team.role && <Badge tone={team.role === "owner" ? "accent" : "neutral"}>{TEAM_ROLES[team.role]}</Badge>}
      {team.ownerCount === 0 && <Badge tone="warn">{t.noOwner}</Badge>}
    </>
  );
  return <ListRow title={title} facts={factsOf(team)} />;
}

function NewTeamButton(): ReactNode {
  const [, navigate] = useLocation();
  const draft = useDraft("team");

  async function create(field: (name: string) => string): Promise<void> {
    const body = { ...readTeamFields(field), slug: field("slug") };
    const { slug } = await invalidateAfter(callApi("POST /teams", { body }), "/teams", "/instance");
    navigate(`/teams/${slug}`);
  }

  return (
    <ConfirmButton
      icon={Plus}
      label={t.newTeam}
      confirmLabel={t.create}
      title={t.newTeam}
      draft={draft}
      action={create}
    >
      <TeamFields>
        <Field label={t.slug} hint={t.slugHint}>
          <Input
            name="slug"
            pattern="[a-z0-9\-]{2,24}"
            required
            autoComplete="off"
            autoCapitalize="none"
            className="font-mono"
          />
        </Field>
      </TeamFields>
    </ConfirmButton>
  );
}
