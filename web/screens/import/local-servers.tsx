import type { ReactNode } from "react";
import { Link } from "wouter";
import type { SkippedServer } from "../../../workers/contract/market/imports.ts";
import { buttonClass } from "../../ui/button.tsx";
import { Section } from "../../ui/layout/page.tsx";
import { ListRow } from "../../ui/layout/rows.tsx";
import { Code } from "../../ui/text/code.tsx";
import { Explained } from "../../ui/text/explained.tsx";
import { t } from "./messages.ts";

/** Shows the `madang link` command of each entry that has one. */
export function LocalServers({ entries }: { entries: SkippedServer[] }): ReactNode {
  const local = entries.flatMap(({ link, ...entry }) => (link ? { ...entry, ...link } : []));
  if (local.length === 0) return null;
  const toTokens = (
    <Link href="/settings/tokens" className={buttonClass()}>
      {t.createToken}
    </Link>
  );
  return (
    <Section title={t.local(local.length)} description={t.localHint} actions={toTokens}>
      <ul className="card divide-y">
        {local.map(({ name, explanation, command, variables }, index) => (
          <ListRow key={index} title={name}>
            <p className="text-xs text-muted">
              <Explained of={explanation} /> {t.setFirst(["MADANG_TOKEN", ...variables].join(", "))}
            </p>
            <Code text={command} />
          </ListRow>
        ))}
      </ul>
    </Section>
  );
}
