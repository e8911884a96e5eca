import { UsersRound } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Link } from "wouter";
import type { Member, MemberChanges, Role } from "../../../../workers/contract/accounts.ts";
import { invalidateAfter } from "../../../api/cache.ts";
import { callApi } from "../../../api/client.ts";
import { usePagedList } from "../../../api/pagination.ts";
import { useInstance } from "../../../api/session.ts";
import { useSearchParam } from "../../../app/use-search-param.ts";
import { formatNumber, formatRelative, formatTime } from "../../../i18n/format.ts";
import { t as teams } from "../../../teams/messages.ts";
import { DeactivatedBadge } from "../../../teams/person.tsx";
import { Button, buttonClass } from "../../../ui/button.tsx";
import type { Draft } from "../../../ui/forms/draft.ts";
import { Field, Input, SearchInput, Select } from "../../../ui/forms/field.tsx";
import { useSubmit } from "../../../ui/forms/submit.ts";
import { useDebounced } from "../../../ui/forms/use-debounced.ts";
import { Section } from "../../../ui/layout/page.tsx";
import { QueryList } from "../../../ui/layout/query-list.tsx";
import { ListRow } from "../../../ui/layout/rows.tsx";
import { ConfirmButton } from "../../../ui/overlays/confirm-button.tsx";
import { Badge, ErrorNotice } from "../../../ui/status/notice.tsx";
import { EmptyState } from "../../../ui/status/states.tsx";
import { OneTimeSecret } from "../../../ui/text/one-time-secret.tsx";
import { ROLES } from "../messages.ts";
import { PersonHoldings } from "./holdings.tsx";
import { t } from "./messages.ts";
import { OffboardingButtons } from "./offboarding.tsx";

const ROLE_ORDER: Role[] = ["user", "reviewer", "admin"];

export default function People(): ReactNode {
  const [person] = useSearchParam("person");
  return person ? <PersonHoldings key={person} id={person} /> : <PeopleList />;
}

function PeopleList(): ReactNode {
  const [search, setSearch] = useState("");
  const people = usePagedList("/users", "GET /users", { query: { q: useDebounced(search.trim()) } });
  return (
    <Section
      title={t.people}
      description={t.peopleHint}
      actions={
        <Link href="/teams" className={buttonClass({ size: "small" })}>
          {t.teams}
        </Link>
      }
    >
      <SearchInput label={t.search} maxLength={254} value={search} onChange={({ target }) => setSearch(target.value)} />
      <QueryList query={people} empty={<EmptyState icon={UsersRound} title={t.nobody} />}>
        {(member) => <MemberRow key={member.id} member={member} />}
      </QueryList>
    </Section>
  );
}

function MemberRow({ member }: { member: Member }): ReactNode {
  const { id, name, email, role, dailyTokens, active, emailVerified, createdAt } = member;
  const { user, signUp, providers, hasTeams } = useInstance();
  const reset = useSubmit({ mutationFn: () => callApi("POST /users/{id}/password-reset", { params: { id } }) });

  async function save(field: (name: string) => string, draft: Draft): Promise<void> {
    const changes = draft.onlyChanged<MemberChanges>({
      role: ROLE_ORDER.find((each) => each === field("role")),
      dailyTokens: field("dailyTokens") ? Number(field("dailyTokens")) : null,
      emailVerified: field("emailVerified") === "true",
    });
    if (Object.keys(changes).length === 0) return;
    await invalidateAfter(
      callApi("PATCH /users/{id}", { params: { id }, body: changes }),
      "/instance",
      "/users",
      "/usage",
    );
  }

  const title = (
    <>
      {name}
      {id === user?.id && <span className="font-normal text-muted">{t.you}</span>}
      {role !== "user" && <Badge tone="accent">{ROLES[role]}</Badge>}
      {!active && <DeactivatedBadge />}
    </>
  );
  const actions = (
    <>
      {active && (signUp !== "sso" || role === "admin") && (
        <Button size="small" busy={reset.isPending} onClick={() => reset.mutate()}>
          {t.resetLink}
        </Button>
      )}
      <ConfirmButton size="small" label={t.edit} confirmLabel={t.save} title={name} description={email} action={save}>
        <Field label={t.role} hint={t.roleHint}>
          <Select name="role" defaultValue={role}>
            {ROLE_ORDER.map((each) => (
              <option key={each} value={each}>
                {ROLES[each]}
              </option>
            ))}
          </Select>
        </Field>
        <Field label={t.cap} hint={t.capHint}>
          <Input name="dailyTokens" type="number" min={0} step={1} defaultValue={dailyTokens ?? ""} />
        </Field>
        {(providers.length > 0 || hasTeams) && (
          <Field label={t.address} hint={t.addressHint}>
            <Select name="emailVerified" defaultValue={String(emailVerified)}>
              <option value="false">{teams.unverified}</option>
              <option value="true">{teams.verified}</option>
            </Select>
          </Field>
        )}
      </ConfirmButton>
      <Link href={`/settings/people?person=${id}`} className={buttonClass({ size: "small" })}>
        {t.holdings}
      </Link>
      {id !== user?.id && <OffboardingButtons member={member} />}
    </>
  );
  const cap = dailyTokens !== null && t.tokensADay(formatNumber(dailyTokens));
  return (
    <ListRow title={title} facts={[email, t.joined(formatRelative(createdAt)), cap]} actions={actions}>
      <ErrorNotice error={reset.error} />
      {reset.data && (
        <OneTimeSecret secret={reset.data.url}>{t.resetHint(formatTime(reset.data.expiresAt))}</OneTimeSecret>
      )}
    </ListRow>
  );
}
