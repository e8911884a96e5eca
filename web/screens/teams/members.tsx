import { Plus, UsersRound } from "lucide-react";
import type { ReactNode } from "react";
import type { NewTeamMember, Team, TeamMember, TeamRole } from "../../../workers/contract/teams.ts";
import { invalidateAfter } from "../../api/cache.ts";
import { callApi } from "../../api/client.ts";
import { usePagedList } from "../../api/pagination.ts";
import { useInstance } from "../../api/session.ts";
import { TEAM_COLLECTIONS } from "../../api/teams.ts";
import { TEAM_ROLES } from "../../teams/messages.ts";
import { PersonBadges, PersonField, readPerson } from "../../teams/person.tsx";
import { type Draft, useDraft } from "../../ui/forms/draft.ts";
import { Field, Select } from "../../ui/forms/field.tsx";
import { Section } from "../../ui/layout/page.tsx";
import { QueryList } from "../../ui/layout/query-list.tsx";
import { ListRow } from "../../ui/layout/rows.tsx";
import { ConfirmButton } from "../../ui/overlays/confirm-button.tsx";
import { Badge } from "../../ui/status/notice.tsx";
import { EmptyState } from "../../ui/status/states.tsx";
import { t } from "./messages.ts";

function putMember({ slug }: Team, body: NewTeamMember): Promise<TeamMember> {
  return invalidateAfter(callApi("POST /teams/{team}/members", { params: { team: slug }, body }), ...TEAM_COLLECTIONS);
}

/** The role is sent only if it was changed, so that adding someone again does not make an owner a member. */
function readRole(field: (name: string) => string, draft: Draft): { role?: TeamRole } {
  return draft.onlyChanged({ role: field("role") === "owner" ? "owner" : "member" } as const);
}

/** Warns before someone with this role leaves the team or changes their role, if they may be its last owner. */
export function lastOwnerHintFor({ ownerCount }: Team, role: TeamRole): string {
  return role === "owner" && ownerCount === 1 ? t.lastOwnerHint : "";
}

function RoleField({ initial }: { initial: TeamRole }): ReactNode {
  return (
    <Field label={t.role} hint={t.roleHint}>
      <Select name="role" defaultValue={initial}>
        <option value="member">{TEAM_ROLES.member}</option>
        <option value="owner">{TEAM_ROLES.owner}</option>
      </Select>
    </Field>
  );
}

export function Members({ team }: { team: Team }): ReactNode {
  const members = usePagedList("/teams", "GET /teams/{team}/members", { params: { team: team.slug } });
  const draft = useDraft(`team.${team.slug}.member`);
  const add = (
    <ConfirmButton
      size="small"
      icon={Plus}
      label={t.add}
      confirmLabel={t.confirmAdd}
      title={t.add}
      draft={draft}
      action={(field) => putMember(team, { email: readPerson(field), ...readRole(field, draft) })}
    >
      <PersonField team={team.slug} />
      <RoleField initial="member" />
    </ConfirmButton>
  );
  return (
    <Section title={t.members} actions={add}>
      <QueryList query={members} empty={<EmptyState icon={UsersRound} title={t.noMembers} />}>
        {(member) => <MemberRow key={member.userId} team={team} member={member} />}
      </QueryList>
    </Section>
  );
}

function MemberRow({ team, member }: { team: Team; member: TeamMember }): ReactNode {
  const { userId, name, email, role, source } = member;
  const { user } = useInstance();
  const lastOwnerHint = member.active ? lastOwnerHintFor(team, role) : "";

  async function changeRole(field: (name: string) => string, draft: Draft): Promise<void> {
    const changes = readRole(field, draft);
    if (changes.role) await putMember(team, { userId, ...changes });
  }

  function remove(): Promise<unknown> {
    return invalidateAfter(
      callApi("DELETE /teams/{team}/members/{userId}", { params: { team: team.slug, userId } }),
      "/teams",
    );
  }

  const title = (
    <>
      {name}
      {role === "owner" && <Badge tone="accent">{TEAM_ROLES.owner}</Badge>}
      <PersonBadges {...member} />
    </>
  );
  const actions = (
    <>
      <ConfirmButton
        size="small"
        label={t.changeRole}
        confirmLabel={t.save}
        title={name}
        description={[email, lastOwnerHint].filter(Boolean).join(" · ")}
        action={changeRole}
      >
        <RoleField initial={role} />
      </ConfirmButton>
      {userId !== user?.id && (
        <ConfirmButton
          size="small"
          danger
          label={t.remove}
          title={t.removeTitle(name)}
          description={[t.removeHint, lastOwnerHint, team.group && t.returnsHint].join(" ")}
          action={remove}
        />
      )}
    </>
  );
  return <ListRow title={title} facts={[email, source === "group" && t.fromGroup]} actions={actions} />;
}
