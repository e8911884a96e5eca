import type { ReactNode } from "react";
import type { Server } from "../../../../workers/contract/market/servers.ts";
import { invalidateAfter, MARKET_COLLECTIONS } from "../../../api/cache.ts";
import { callApi } from "../../../api/client.ts";
import { useInstance } from "../../../api/session.ts";
import { useTeams } from "../../../api/teams.ts";
import { useDraft } from "../../../ui/forms/draft.ts";
import { Checkbox, Field, Form, Input } from "../../../ui/forms/field.tsx";
import { FormFooter } from "../../../ui/forms/form-footer.tsx";
import { SegmentedControl } from "../../../ui/forms/segmented-control.tsx";
import { useSubmit } from "../../../ui/forms/submit.ts";
import { t } from "./messages.ts";

const AUDIENCES = [
  { value: "everyone", label: t.everyone },
  { value: "teams", label: t.onlyTeams },
];

export function LimitForm({ server: { slug, teams: stored } }: { server: Server }): ReactNode {
  const isAdmin = useInstance().user?.role === "admin";
  const names = new Map(useTeams().map((team) => [team.slug, team.name]));
  const offered = [...new Set([...names.keys(), ...(stored ?? [])])].sort();
  const draft = useDraft(`access.${slug}`);
  const save = useSubmit({
    draft,
    mutationFn: (teams: string[] | null) =>
      invalidateAfter(
        callApi("PUT /servers/{slug}/access", { params: { slug }, body: { teams } }),
        "/teams",
        ...MARKET_COLLECTIONS,
      ),
  });

  // The draft has a field for each box that the user has changed, so that the others follow what is stored.
  const storedAudience = stored ? "teams" : "everyone";
  const audience = draft.edits.get("audience") ?? storedAudience;
  const isStored = (team: string): boolean => stored?.includes(team) ?? false;
  const isChosen = (team: string): boolean => (draft.edits.get(`box.${team}`) ?? String(isStored(team))) === "true";
  const choose = (team: string, chosen: boolean): void =>
    draft.edit(`box.${team}`, chosen === isStored(team) ? undefined : String(chosen));

  function submit(field: (name: string) => string): void {
    if (draft.edits.size === 0) return;
    const typed = field("teams")
      .toLowerCase()
      .split(/[\s,]+/)
      .filter(Boolean);
    save.mutate(audience === "teams" ? [...offered.filter(isChosen), ...typed] : null);
  }

  return (
    <Form draft={draft} className="card grid gap-4 p-4" onSubmit={submit}>
      <SegmentedControl
        label={t.limit}
        options={AUDIENCES}
        value={audience}
        onChange={(value) => draft.edit("audience", value === storedAudience ? undefined : value)}
      />
      {audience === "teams" && (
        <fieldset aria-label={t.teams} className="grid max-h-72 gap-1 overflow-y-auto p-0.5 empty:hidden">
          {offered.map((team) => (
            <Checkbox
              key={team}
              label={names.has(team) ? `${names.get(team)} (${team})` : team}
              checked={isChosen(team)}
              onChange={({ target }) => choose(team, target.checked)}
            />
          ))}
        </fieldset>
      )}
      {audience === "teams" && !isAdmin && (
        <Field label={t.otherTeams} hint={t.otherTeamsHint}>
          <Input name="teams" autoComplete="off" autoCapitalize="none" className="font-mono" />
        </Field>
      )}
      <FormFooter draft={draft} submit={save} label={t.save} saved={save.isSuccess ? t.saved : undefined} />
    </Form>
  );
}
