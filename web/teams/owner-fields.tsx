import type { ComponentProps, ReactNode } from "react";
import type { Team, Transfer } from "../../workers/contract/teams.ts";
import { useTeams } from "../api/teams.ts";
import { useDraftField } from "../ui/forms/draft.ts";
import { Field, Select } from "../ui/forms/field.tsx";
import { t } from "./messages.ts";
import { PersonField, readPerson } from "./person.tsx";

function teamOptions(teams: Team[]): ReactNode {
  return teams.map(({ slug, name }) => (
    <option key={slug} value={slug}>
      {name} ({slug})
    </option>
  ));
}

/**
 * Chooses who is to own something new. Its field `team` is a slug, or empty for the user. It renders nothing for someone
 * who owns no team.
 */
export function OwnerField(select: Pick<ComponentProps<"select">, "value" | "onChange">): ReactNode {
  const owned = useTeams().filter(({ role }) => role === "owner");
  if (owned.length === 0) return null;
  return (
    <Field label={t.owner} hint={t.ownerHint}>
      <Select name="team" {...select}>
        <option value="">{t.me}</option>
        {teamOptions(owned)}
      </Select>
    </Field>
  );
}

/** The choice of a person. No team has it as its slug. */
const PERSON = "@";

interface NewOwnerFieldsProps {
  teams: Team[];
  offersPerson: boolean;
  /** The label of the first choice, which names nobody. */
  nobody: string;
  required?: boolean;
}

/** Chooses the team or the person to hand servers over to. `readNewOwner` reads the choice. */
export function NewOwnerFields({ teams, offersPerson, nobody, required }: NewOwnerFieldsProps): ReactNode {
  const [choice] = useDraftField("team", "");
  return (
    <>
      <Field label={t.newOwner}>
        <Select name="team" required={required}>
          <option value="">{nobody}</option>
          {offersPerson && <option value={PERSON}>{t.aPerson}</option>}
          {teamOptions(teams)}
        </Select>
      </Field>
      {choice === PERSON && <PersonField />}
    </>
  );
}

export function readNewOwner(field: (name: string) => string): Transfer {
  return field("team") === PERSON ? { email: readPerson(field) } : { team: field("team") || undefined };
}
