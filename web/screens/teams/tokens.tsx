import { useQuery } from "@tanstack/react-query";
import { KeyRound, Plus } from "lucide-react";
import type { ReactNode } from "react";
import type { NewTeamToken, Team, TeamToken } from "../../../workers/contract/teams.ts";
import { invalidateAfter } from "../../api/cache.ts";
import { callApi } from "../../api/client.ts";
import { getAllPages } from "../../api/pagination.ts";
import { revokeTeamToken } from "../../api/teams.ts";
import { useToolboxes } from "../../api/toolboxes.ts";
import { ExpiryField, expiryOf } from "../../tokens/expiry-field.tsx";
import { tokens } from "../../tokens/messages.ts";
import { TokenRow } from "../../tokens/token-row.tsx";
import { Button } from "../../ui/button.tsx";
import { useDraft } from "../../ui/forms/draft.ts";
import { Field, Form, Input, Select } from "../../ui/forms/field.tsx";
import { useSubmit } from "../../ui/forms/submit.ts";
import { Section } from "../../ui/layout/page.tsx";
import { QueryList } from "../../ui/layout/query-list.tsx";
import { ErrorNotice } from "../../ui/status/notice.tsx";
import { EmptyState } from "../../ui/status/states.tsx";
import { OneTimeSecret } from "../../ui/text/one-time-secret.tsx";
import { t } from "./messages.ts";

/** Lists and revokes a team's tokens. An owner also makes them, once the team has a toolbox. */
export function TeamTokens({ team }: { team: Team }): ReactNode {
  const params = { team: team.slug };
  const list = useQuery({
    queryKey: ["/teams", team.slug, "tokens"],
    queryFn: () => getAllPages("GET /teams/{team}/tokens", { params }),
  });
  const toolboxes = useToolboxes().data?.filter((toolbox) => toolbox.team === team.slug && toolbox.mayChange) ?? [];
  const draft = useDraft(`teamToken.${team.slug}`);
  const issue = useSubmit({
    draft,
    mutationFn: (body: NewTeamToken) =>
      invalidateAfter(callApi("POST /teams/{team}/tokens", { params, body }), "/teams"),
  });

  async function revoke(token: TeamToken): Promise<void> {
    await revokeTeamToken(token);
    if (issue.data?.id === token.id) issue.reset();
  }

  if (toolboxes.length === 0 && !list.data?.length) return null;
  return (
    <Section title={t.tokens} description={t.tokensHint}>
      {toolboxes.length > 0 && (
        <Form
          draft={draft}
          className="grid items-end gap-2 sm:grid-cols-[2fr_1fr_1fr_auto]"
          onSubmit={(field) =>
            issue.mutate({ name: field("name"), toolbox: field("toolbox"), expiresAt: expiryOf(field) })
          }
        >
          <Field label={tokens.name}>
            <Input name="name" required maxLength={100} />
          </Field>
          <Field label={tokens.opens}>
            <Select name="toolbox">
              {toolboxes.map(({ id, name }) => (
                <option key={id} value={id}>
                  {name}
                </option>
              ))}
            </Select>
          </Field>
          <ExpiryField />
          <Button type="submit" variant="primary" icon={Plus} busy={issue.isPending}>
            {tokens.create}
          </Button>
        </Form>
      )}
      <ErrorNotice error={issue.error} />
      {issue.data && <OneTimeSecret secret={issue.data.token}>{tokens.copyNow}</OneTimeSecret>}
      <QueryList query={list} empty={<EmptyState icon={KeyRound} title={t.noTokens} />}>
        {(token) => (
          <TokenRow
            key={token.id}
            token={token}
            note={token.createdBy ? t.madeBy(token.createdBy.email) : t.madeByDeleted}
            onRevoke={() => revoke(token)}
          />
        )}
      </QueryList>
    </Section>
  );
}
