import { type ReactNode, useState } from "react";
import { Link } from "wouter";
import type { NewTestCase } from "../../workers/contract/market/evals.ts";
import type { ServerSummary } from "../../workers/contract/market/servers.ts";
import { useServer } from "../api/servers.ts";
import { listingPath } from "../app/paths.ts";
import { callsOf, type DisplayTurn } from "../turns/turn.ts";
import { buttonClass } from "../ui/button.tsx";
import { Field, Select } from "../ui/forms/field.tsx";
import { Notice } from "../ui/status/notice.tsx";
import { QueryView } from "../ui/status/states.tsx";
import { CaseForm } from "./case-form.tsx";
import { t } from "./messages.ts";

interface SaveTurnFormProps {
  turn: DisplayTurn;
  ownServers: ServerSummary[];
  initialSlug: string;
}

/** Saves a turn as a test case of one of the user's servers. It must be rendered inside a `Dialog`. */
export default function SaveTurnForm({ turn, ownServers, initialSlug }: SaveTurnFormProps): ReactNode {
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
          {ownServers.map((each) => (
            <option key={each.slug} value={each.slug}>
              {`${each.name} (${each.slug})`}
            </option>
          ))}
        </Select>
      </Field>
      <QueryView query={server}>
        {(data) => (
          <CaseForm
            key={slug}
            server={data}
            initial={caseFromTurn(turn, slug)}
            draftName={`turn.${turn.id}`}
            onSaved={() => setSaved(true)}
          />
        )}
      </QueryView>
    </>
  );
}

/** Builds a test case from what the turn did with this server, for the author to keep or correct. */
function caseFromTurn(turn: DisplayTurn, slug: string): NewTestCase {
  const call = callsOf(turn).find(({ server }) => server === slug);
  return {
    prompt: turn.message?.text ?? "",
    expected: call ? { type: "tool", tool: call.tool, arguments: call.arguments } : { type: "none" },
  };
}
