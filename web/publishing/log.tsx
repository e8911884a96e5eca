import { History } from "lucide-react";
import type { ReactNode } from "react";
import type { LogAction, LogEntry } from "../../workers/contract/reviews.ts";
import { usePages } from "../api/pages.ts";
import { formatRelative } from "../i18n/format.ts";
import { t as servers } from "../servers/messages.ts";
import { Badge, type Tone } from "../ui/notice.tsx";
import { Section } from "../ui/page.tsx";
import { Row, Rows } from "../ui/rows.tsx";
import { Empty, Loaded, ShowMore } from "../ui/states.tsx";
import { t } from "./messages.ts";
import { Note } from "./note.tsx";

const TONES: Partial<Record<LogAction, Tone>> = {
  requested: "accent",
  approved: "good",
  reinstated: "good",
  rejected: "bad",
  suspended: "bad",
};

export function ServerLog({ slug }: { slug: string }): ReactNode {
  return (
    <Section title={t.log}>
      <Log slug={slug} />
    </Section>
  );
}

/** Who did what to one server, or without `slug` in the whole market. */
export function Log({ slug }: { slug?: string }): ReactNode {
  const log = usePages<LogEntry>(slug ? `/servers/${slug}/log` : "/review-log", {}, "/review-log");
  return (
    <>
      <Loaded query={log}>
        {(entries) => (
          <Rows items={entries} empty={<Empty icon={History} title={t.emptyLog} />}>
            {({ id, server, action, actor, revision, note, createdAt }) => (
              <Row
                key={id}
                title={
                  <>
                    <Badge tone={TONES[action]}>{t.actions[action]}</Badge>
                    {!slug && <code className="text-[13px]">{server}</code>}
                    {revision !== null && <span className="font-normal">{servers.revision(revision)}</span>}
                  </>
                }
                facts={[actor ?? t.deletedAccount, formatRelative(createdAt)]}
              >
                <Note text={note} />
              </Row>
            )}
          </Rows>
        )}
      </Loaded>
      <ShowMore query={log} />
    </>
  );
}
