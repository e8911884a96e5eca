import { useMutation } from "@tanstack/react-query";
import { UsersRound } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { Member, ResetLink, Role } from "../../../../workers/contract/accounts.ts";
import { changing } from "../../../api/changes.ts";
import { api } from "../../../api/client.ts";
import { usePages } from "../../../api/pages.ts";
import { useInstance } from "../../../api/session.ts";
import { formatNumber, formatRelative, formatTime } from "../../../i18n/format.ts";
import { AskButton } from "../../../ui/ask-button.tsx";
import { Button } from "../../../ui/button.tsx";
import { Field, Input, SearchInput, Select } from "../../../ui/field.tsx";
import { Badge, ErrorNotice } from "../../../ui/notice.tsx";
import { Section } from "../../../ui/page.tsx";
import { Row, Rows } from "../../../ui/rows.tsx";
import { ShownOnce } from "../../../ui/shown-once.tsx";
import { Empty, Loaded, ShowMore } from "../../../ui/states.tsx";
import { useSettled } from "../../../ui/use-settled.ts";
import { ROLES } from "../messages.ts";
import { t } from "./messages.ts";

const ROLE_ORDER: Role[] = ["user", "reviewer", "admin"];

export default function People(): ReactNode {
  const [search, setSearch] = useState("");
  const people = usePages<Member>("/users", { q: useSettled(search.trim()) });
  return (
    <Section title={t.people} description={t.peopleHint}>
      <SearchInput label={t.search} maxLength={254} value={search} onChange={({ target }) => setSearch(target.value)} />
      <Loaded query={people}>
        {(members) => (
          <Rows items={members} empty={<Empty icon={UsersRound} title={t.nobody} />}>
            {(member) => <MemberRow key={member.id} member={member} />}
          </Rows>
        )}
      </Loaded>
      <ShowMore query={people} />
    </Section>
  );
}

function MemberRow({ member }: { member: Member }): ReactNode {
  const { id, name, email, role, dailyTokens, createdAt } = member;
  const { user } = useInstance();
  const reset = useMutation({ mutationFn: () => api.post<ResetLink>(`/users/${id}/password-reset`) });

  function save(field: (name: string) => string): Promise<unknown> {
    const changes = { role: field("role"), dailyTokens: field("cap") ? Number(field("cap")) : null };
    return changing(api.patch(`/users/${id}`, changes), "/instance", "/users", "/usage");
  }

  const title = (
    <>
      {name}
      {id === user?.id && <span className="font-normal text-muted">{t.you}</span>}
      {role !== "user" && <Badge tone="accent">{ROLES[role]}</Badge>}
    </>
  );
  const actions = (
    <>
      <Button size="small" busy={reset.isPending} onClick={() => reset.mutate()}>
        {t.resetLink}
      </Button>
      <AskButton size="small" label={t.edit} verb={t.save} title={name} description={email} action={save}>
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
          <Input name="cap" type="number" min={0} step={1} defaultValue={dailyTokens ?? ""} />
        </Field>
      </AskButton>
    </>
  );
  const cap = dailyTokens !== null && t.tokensADay(formatNumber(dailyTokens));
  return (
    <Row title={title} facts={[email, t.joined(formatRelative(createdAt)), cap]} actions={actions}>
      <ErrorNotice error={reset.error} />
      {reset.data && <ShownOnce secret={reset.data.url}>{t.resetHint(formatTime(reset.data.expiresAt))}</ShownOnce>}
    </Row>
  );
}
