import { type ReactNode, useState } from "react";
import { Link } from "wouter";
import type { NewCase } from "../../workers/contract/evals.ts";
import type { ServerSummary } from "../../workers/contract/servers.ts";
import { useServer } from "../api/servers.ts";
import { listingPath } from "../app/places.ts";
import { callsOf, type Turn } from "../turns/turn.ts";
import { buttonClass } from "../ui/button.tsx";
import { Field, Select } from "../ui/field.tsx";
import { Notice } from "../ui/notice.tsx";
import { Loaded } from "../ui/states.tsx";
import { CaseForm } from "./case-form.tsx";
import { t } from "./messages.ts";

interface TurnCaseProps {
  turn: Turn;
  own: ServerSummary[];
  initialSlug: string;
}

/** Makes a case of a turn, for one of the user's `own` servers. Belongs in a `Dialog`. */
export default function TurnCase({ turn, own, initialSlug }: TurnCaseProps): ReactNode {
  const [slug, setSlug] = useState(initialSlug);
  const [saved, setSaved] = useState(false);
  const server = useServer(slug);
  if (saved) {
    const link = (
      <Link href={`${listingPath(slug)}/tests`} className={buttonClass({ size: "small" })}>
        {t.openTests}
      </Link>
    );
    return (
      <Notice tone="good" action={link}>
        {t.saved}
      </Notice>
    );
  }
  return (
    <>
      <Field label={t.server}>
        <Select value={slug} onChange={({ target }) => setSlug(target.value)}>
          {own.map((each) => (
            <option key={each.slug} value={each.slug}>
              {`${each.name} (${each.slug})`}
            </option>
          ))}
        </Select>
      </Field>
      <Loaded query={server}>
        {(data) => <CaseForm key={slug} server={data} initial={caseOf(turn, slug)} onSaved={() => setSaved(true)} />}
      </Loaded>
    </>
  );
}

/** What the turn did with this server, for the author to keep or correct. */
function caseOf(turn: Turn, slug: string): NewCase {
  const call = callsOf(turn).find(({ server }) => server === slug);
  return {
    prompt: turn.message?.text ?? "",
    expected: call ? { type: "tool", tool: call.tool, arguments: call.arguments } : { type: "none" },
  };
}
