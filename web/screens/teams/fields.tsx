import type { ReactNode } from "react";
import type { Team, TeamChanges } from "../../../workers/contract/teams.ts";
import { useInstance } from "../../api/session.ts";
import { Field, Input } from "../../ui/forms/field.tsx";
import { t } from "./messages.ts";

/** A team's name, and for an admin its group. `children` stand between the two. */
export function TeamFields({ team, children }: { team?: Team; children?: ReactNode }): ReactNode {
  const { user, providers } = useInstance();
  const hasGroups = Boolean(team?.group) || providers.some(({ id }) => id === "oidc");
  return (
    <>
      <Field label={t.name}>
        <Input name="name" defaultValue={team?.name} maxLength={100} required autoComplete="off" />
      </Field>
      {children}
      {user?.role === "admin" && hasGroups && (
        <Field label={t.group} hint={t.groupHint}>
          <Input
            name="group"
            defaultValue={team?.group ?? ""}
            maxLength={256}
            autoCapitalize="none"
            className="font-mono"
          />
        </Field>
      )}
    </>
  );
}

export function readTeamFields(field: (name: string) => string): Required<TeamChanges> {
  return { name: field("name"), group: field("group").trim() || null };
}

export function factsOf({ slug, memberCount, group }: Team): string[] {
  return [slug, t.people(memberCount), ...(group ? [t.groupIs(group)] : [])];
}
