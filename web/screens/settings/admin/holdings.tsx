import { useQuery } from "@tanstack/react-query";
import { ArrowLeft } from "lucide-react";
import type { ReactNode } from "react";
import { Link, useLocation } from "wouter";
import type { Holdings } from "../../../../workers/contract/teams.ts";
import { invalidateAfter, queryClient } from "../../../api/cache.ts";
import { callApi } from "../../../api/client.ts";
import { useInstance } from "../../../api/session.ts";
import { revokeTeamToken, TEAM_COLLECTIONS, useTeams } from "../../../api/teams.ts";
import { formatNumber } from "../../../i18n/format.ts";
import { StatusBadge } from "../../../servers/facts.tsx";
import { TEAM_ROLES, transferring } from "../../../teams/messages.ts";
import { NewOwnerFields, readNewOwner } from "../../../teams/owner-fields.tsx";
import { DeactivatedBadge } from "../../../teams/person.tsx";
import { tokens } from "../../../tokens/messages.ts";
import { TokenRow } from "../../../tokens/token-row.tsx";
import { buttonClass } from "../../../ui/button.tsx";
import { Section } from "../../../ui/layout/page.tsx";
import { ListRow, RowList } from "../../../ui/layout/rows.tsx";
import { ConfirmButton } from "../../../ui/overlays/confirm-button.tsx";
import { Badge } from "../../../ui/status/notice.tsx";
import { QueryView } from "../../../ui/status/states.tsx";
import { teamCredentials } from "../toolboxes/messages.ts";
import { t } from "./messages.ts";
import { OffboardingButtons } from "./offboarding.tsx";
import { WebhookRow } from "./webhooks/webhook-row.tsx";

const PEOPLE_PATH = "/settings/people";

const NONE = <p className="px-4 py-3 text-muted">{t.none}</p>;

/** Shows an admin all that a person owns or has made for a team, and hands it over or revokes it. */
export function PersonHoldings({ id }: { id: string }): ReactNode {
  const queryKey = ["/users", id, "holdings"];
  const holdings = useQuery({ queryKey, queryFn: () => callApi("GET /users/{id}/holdings", { params: { id } }) });
  const [, navigate] = useLocation();
  const isSelf = useInstance().user?.id === id;

  function leave(): void {
    navigate(PEOPLE_PATH, { replace: true });
    queryClient.removeQueries({ queryKey });
  }

  const back = (
    <Link href={PEOPLE_PATH} className={buttonClass({ size: "small" })}>
      <ArrowLeft />
      {t.allPeople}
    </Link>
  );
  return (
    <QueryView query={holdings}>
      {({ user, personal, ...held }) => (
        <>
          <Section title={t.holdings} description={t.holdingsHint} actions={back}>
            <ul className="card">
              <ListRow
                title={
                  <>
                    {user.name}
                    {!user.active && <DeactivatedBadge />}
                  </>
                }
                facts={[user.email]}
                actions={!isSelf && <OffboardingButtons member={user} onDeleted={leave} />}
              />
            </ul>
          </Section>
          <Section title={t.servers}>
            <RowList items={held.servers} empty={NONE}>
              {(server) => <ServerRow key={server.slug} {...server} />}
            </RowList>
          </Section>
          <TeamHoldings {...held} />
          <AddedWebhooks webhooks={held.webhooks} />
          <Section title={t.personal} description={t.personalHint}>
            <p>
              {(["toolboxes", "tokens", "clients"] as const)
                .map((kind) => `${t.counted[kind]}: ${formatNumber(personal[kind])}`)
                .join(" · ")}
            </p>
          </Section>
        </>
      )}
    </QueryView>
  );
}

function TeamHoldings(held: Pick<Holdings, "teams" | "teamTokens" | "sharedCredentials">): ReactNode {
  if (!useInstance().hasTeams) return null;
  return (
    <>
      <Section title={t.teams}>
        <RowList items={held.teams} empty={NONE}>
          {(team) => <TeamRow key={team.slug} {...team} />}
        </RowList>
      </Section>
      <Section title={t.madeTokens} description={t.madeTokensHint}>
        <RowList items={held.teamTokens} empty={NONE}>
          {(token) => <TokenRow key={token.id} token={token} onRevoke={() => revokeTeamToken(token)} />}
        </RowList>
      </Section>
      <Section title={t.storedCredentials} description={t.storedCredentialsHint}>
        <RowList items={held.sharedCredentials} empty={NONE}>
          {(credential) => <CredentialRow key={`${credential.team} ${credential.server}`} {...credential} />}
        </RowList>
      </Section>
    </>
  );
}

function AddedWebhooks({ webhooks }: Pick<Holdings, "webhooks">): ReactNode {
  async function remove(id: string): Promise<void> {
    await invalidateAfter(callApi("DELETE /webhooks/{id}", { params: { id } }), "/users", "/webhooks");
  }

  if (webhooks.length === 0) return null;
  return (
    <Section title={t.addedWebhooks} description={t.addedWebhooksHint}>
      <RowList items={webhooks} empty={NONE}>
        {(webhook) => <WebhookRow key={webhook.id} webhook={webhook} onDelete={() => remove(webhook.id)} />}
      </RowList>
    </Section>
  );
}

function ServerRow({ slug, name, status, linked }: Holdings["servers"][number]): ReactNode {
  const allTeams = useTeams();

  function transfer(field: (name: string) => string): Promise<unknown> {
    const request = callApi("POST /servers/{slug}/transfer", { params: { slug }, body: readNewOwner(field) });
    return invalidateAfter(request, "/users", ...TEAM_COLLECTIONS);
  }

  const title = (
    <>
      {name}
      <StatusBadge status={status} />
    </>
  );
  const button = !linked && (
    <ConfirmButton
      size="small"
      label={transferring.action}
      title={transferring.title(name)}
      description={transferring.hint}
      action={transfer}
    >
      <NewOwnerFields teams={allTeams} offersPerson nobody={transferring.choose} required />
    </ConfirmButton>
  );
  return <ListRow title={title} facts={[slug, linked && t.linked]} actions={button} />;
}

function TeamRow({ slug, name, role, lastOwner }: Holdings["teams"][number]): ReactNode {
  const title = (
    <>
      <Link href={`/teams/${slug}`} className="hover:underline">
        {name}
      </Link>
      {lastOwner && <Badge tone="warn">{t.lastOwner}</Badge>}
    </>
  );
  const nameOwner = lastOwner && (
    <Link href={`/teams/${slug}`} className={buttonClass({ size: "small" })}>
      {t.nameOwner}
    </Link>
  );
  return <ListRow title={title} facts={[slug, TEAM_ROLES[role]]} actions={nameOwner} />;
}

function CredentialRow({ team, server }: Holdings["sharedCredentials"][number]): ReactNode {
  function revoke(): Promise<unknown> {
    const request = callApi("DELETE /teams/{team}/credentials/{slug}", { params: { team, slug: server } });
    return invalidateAfter(request, "/users", "/toolbox");
  }

  const button = (
    <ConfirmButton
      size="small"
      danger
      label={tokens.revoke}
      title={tokens.revokeTitle(server)}
      description={teamCredentials.disconnectHint}
      action={revoke}
    />
  );
  return <ListRow title={<code>{server}</code>} facts={[team]} actions={button} />;
}
