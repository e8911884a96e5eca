import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useEffect, useId, useState } from "react";
import type { AuditFilter } from "../../../workers/contract/activity/audit.ts";
import { AUDIT_ACTIONS } from "../../../workers/contract/activity/audit-actions.ts";
import { callApi } from "../../api/client.ts";
import { useInstance } from "../../api/session.ts";
import { useSearchParam } from "../../app/use-search-param.ts";
import { actionName, findAction } from "../../i18n/audit-actions.ts";
import { Field, Input, Select } from "../../ui/forms/field.tsx";
import { useDebounced } from "../../ui/forms/use-debounced.ts";
import { t } from "./messages.ts";

/** Reads the filters from the page's URL. Its `from` and `to` are days in the reader's time zone, and both count. */
export function useAuditFilter(): AuditFilter {
  const [[action], [actor], [from], [to]] = [
    useSearchParam("action"),
    useSearchParam("actor"),
    useSearchParam("from"),
    useSearchParam("to"),
  ];
  const server = useDebounced(useSearchParam("server")[0].trim());
  const team = useDebounced(useSearchParam("team")[0].trim());
  return {
    action: findAction(action),
    actor: actor || undefined,
    server: server || undefined,
    team: team || undefined,
    since: startOfDay(from, 0),
    until: startOfDay(to, 1),
  };
}

function startOfDay(day: string, daysLater: number): string | undefined {
  const date = new Date(`${day}T00:00`);
  date.setDate(date.getDate() + daysLater);
  // A date field also gives the years that are passed while one is typed, such as 0020.
  return date.getFullYear() >= 1970 && date.getFullYear() <= 9998 ? date.toISOString() : undefined;
}

export function Filters(): ReactNode {
  const { user, hasTeams } = useInstance();
  const [action, setAction] = useSearchParam("action");
  return (
    <fieldset aria-label={t.filters} className="flex flex-wrap gap-3 *:flex-1 *:basis-36">
      <Field label={t.action}>
        <Select value={action} onChange={(event) => setAction(event.target.value)}>
          <option value="">{t.anyAction}</option>
          {AUDIT_ACTIONS.map((each) => (
            <option key={each} value={each}>
              {actionName(each)}
            </option>
          ))}
        </Select>
      </Field>
      {user?.role === "admin" && <PersonFilter />}
      <ParamFilter name="server" label={t.server} type="search" />
      {hasTeams && <ParamFilter name="team" label={t.team} type="search" />}
      <ParamFilter name="from" label={t.from} type="date" />
      <ParamFilter name="to" label={t.to} type="date" />
    </fieldset>
  );
}

function ParamFilter({ name, label, type }: { name: string; label: string; type: "search" | "date" }): ReactNode {
  const [value, setValue] = useSearchParam(name);
  return (
    <Field label={label}>
      <Input
        type={type}
        value={value}
        maxLength={200}
        placeholder={t.slug}
        autoCapitalize="none"
        onChange={(event) => setValue(event.target.value)}
      />
    </Field>
  );
}

/** Turns an address into the `actor` filter, once it is the whole address of an account. */
function PersonFilter(): ReactNode {
  const listId = useId();
  const [, setActor] = useSearchParam("actor");
  const [typed, setTyped] = useState("");
  const q = useDebounced(typed.trim().toLowerCase());
  const { data } = useQuery({
    queryKey: ["/users", "search", q],
    queryFn: () => callApi("GET /users", { query: { q } }),
    enabled: q !== "",
  });
  const found = data?.items.find(({ email }) => email === q);
  useEffect(() => {
    if (found) setActor(found.id);
  }, [found?.id]);

  function change(text: string): void {
    setTyped(text);
    if (text.trim().toLowerCase() !== found?.email) setActor("");
  }

  return (
    <Field label={t.person} error={data?.items.length === 0 ? t.noSuchPerson : undefined}>
      <Input
        type="search"
        list={listId}
        value={typed}
        maxLength={100}
        placeholder={t.personHint}
        onChange={(event) => change(event.target.value)}
      />
      <datalist id={listId}>
        {data?.items.map(({ id, email }) => (
          <option key={id} value={email} />
        ))}
      </datalist>
    </Field>
  );
}
