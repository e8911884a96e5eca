import { useQuery } from "@tanstack/react-query";
import { BadgeCheck, Ban } from "lucide-react";
import type { ReactNode } from "react";
import type { Person } from "../../workers/contract/teams.ts";
import { callApi, hasStatus } from "../api/client.ts";
import { getAllPages } from "../api/pagination.ts";
import { useDraftField } from "../ui/forms/draft.ts";
import { Field, Input } from "../ui/forms/field.tsx";
import { useDebounced } from "../ui/forms/use-debounced.ts";
import { Badge, ErrorNotice } from "../ui/status/notice.tsx";
import { t } from "./messages.ts";

export function PersonBadges({ emailVerified, active }: Pick<Person, "emailVerified" | "active">): ReactNode {
  return (
    <>
      {emailVerified ? (
        <Badge tone="good" icon={BadgeCheck}>
          {t.verified}
        </Badge>
      ) : (
        <Badge tone="warn">{t.unverified}</Badge>
      )}
      {!active && <DeactivatedBadge />}
    </>
  );
}

export function DeactivatedBadge(): ReactNode {
  return (
    <Badge tone="bad" icon={Ban}>
      {t.deactivated}
    </Badge>
  );
}

/** An admin finds an account among all users, and a team's owner through their team. */
async function findPerson(email: string, team: string | undefined): Promise<Person | null> {
  if (team) {
    return callApi("GET /teams/{team}/candidate", { params: { team }, query: { email } }).catch((error: unknown) => {
      if (hasStatus(error, 404) || hasStatus(error, 400)) return null;
      throw error;
    });
  }
  const matches = await getAllPages("GET /users", { query: { q: email } });
  const user = matches.find((match) => match.email === email);
  return user ? { ...user, userId: user.id } : null;
}

interface PersonFieldProps {
  team?: string;
  /** What to show about the account, in place of the warning about an unverified address. */
  children?: (person: Person) => ReactNode;
}

/** A field for an address, which shows whose account has it. `readPerson` gives the address once that has been shown. */
export function PersonField({ team, children }: PersonFieldProps): ReactNode {
  const typed = useDraftField("email", "")[0].trim().toLowerCase();
  const email = useDebounced(typed);
  const found = useQuery({
    queryKey: ["/users", "person", email, team],
    queryFn: () => findPerson(email, team),
    enabled: /^\S+@\S+\.\w{2,}$/.test(email),
    staleTime: 0,
  });
  const person = email === typed ? found.data : undefined;
  return (
    <div className="grid gap-2">
      <Field label={t.email} error={person === null ? t.noAccount : undefined}>
        <Input name="email" type="email" maxLength={254} required autoComplete="off" />
      </Field>
      <input type="hidden" name="shownEmail" value={person?.email ?? ""} />
      <ErrorNotice error={found.error} />
      <div role="status" className="grid gap-2 empty:hidden">
        {person && (
          <>
            <p className="flex flex-wrap items-center gap-2 font-medium">
              {person.name}
              <PersonBadges {...person} />
            </p>
            {children
              ? children(person)
              : !person.emailVerified && <p className="text-xs text-muted">{t.unverifiedHint}</p>}
          </>
        )}
      </div>
    </div>
  );
}

/** Reads a `PersonField`. It throws until the account has been shown, so that nobody gives access unseen. */
export function readPerson(field: (name: string) => string): string {
  const email = field("shownEmail");
  if (!email) throw new Error(t.checkFirst);
  return email;
}
