import type { ReactNode } from "react";
import type { AuditEntry } from "../../../workers/contract/activity/audit.ts";
import { useSearchParam } from "../../app/use-search-param.ts";
import { actionName } from "../../i18n/audit-actions.ts";
import { formatDuration } from "../../i18n/format.ts";
import { locale } from "../../i18n/locale.ts";
import { Badge } from "../../ui/status/notice.tsx";
import { detailName } from "./details.ts";
import { t } from "./messages.ts";

const timeFormat = new Intl.DateTimeFormat(locale, { dateStyle: "medium", timeStyle: "medium" });

export function personName({ id, email }: NonNullable<AuditEntry["actor"]>): string {
  return email ?? t.deletedAccount(id.slice(0, 8));
}

export function EntryRow({ entry }: { entry: AuditEntry }): ReactNode {
  const { at, action, actor, via, outcome, subject, credential, tokenName, team, toolbox, server, tool } = entry;
  const facts = [
    subject && t.about(personName(subject)),
    team && t.inTeam(team),
    toolbox && t.inToolbox(toolbox),
    // A call says `own` even if its server needs no credential.
    credential && (credential === "shared" || action !== "tool.called") && t.credentials[credential],
    outcome !== "denied" && entry.durationMs !== undefined && formatDuration(entry.durationMs),
  ];
  return (
    <li className="grid gap-x-4 gap-y-0.5 px-4 py-2.5 md:grid-cols-[11rem_1fr_18rem]">
      <time dateTime={at} className="text-xs text-muted tabular-nums md:pt-0.5">
        {timeFormat.format(new Date(at))}
      </time>
      <div className="grid content-start gap-0.5">
        <p className="flex flex-wrap items-center gap-x-2 gap-y-1">
          <span className="font-medium">{actionName(action)}</span>
          {server && (
            <span className="font-mono text-xs">
              <FilterButton name="server" value={server} label={server} />
              {tool && ` / ${tool}`}
            </span>
          )}
          {!server && tool && <span className="font-mono text-xs">{tool}</span>}
          <Outcome outcome={outcome} detail={entry.detail} />
        </p>
        <p className="text-xs text-muted empty:hidden">{facts.filter(Boolean).join(" · ")}</p>
      </div>
      <div className="grid content-start justify-items-start gap-0.5">
        {actor ? <FilterButton name="actor" value={actor.id} label={personName(actor)} /> : nameWithoutActor(entry)}
        <p className="text-xs text-muted">
          {[t.vias[via], tokenName && t.token(tokenName)].filter(Boolean).join(" · ")}
        </p>
      </div>
    </li>
  );
}

function Outcome({ outcome, detail }: Pick<AuditEntry, "outcome" | "detail">): ReactNode {
  if (detail === "approval_required") return <Badge tone="warn">{t.held}</Badge>;
  return (
    <>
      {outcome !== "ok" && <Badge tone={outcome === "error" ? "bad" : "warn"}>{t.outcomes[outcome]}</Badge>}
      {detail && <span className="text-xs text-muted">{detailName(detail) ?? <code>{detail}</code>}</span>}
    </>
  );
}

function nameWithoutActor({ via, token }: AuditEntry): string {
  if (token) return t.teamToken;
  return via === "system" ? t.madang : t.visitor;
}

function FilterButton({ name, value, label }: { name: string; value: string; label: string }): ReactNode {
  const [, setFilter] = useSearchParam(name);
  return (
    <button
      type="button"
      title={t.showOnly(label)}
      className="min-h-6 rounded text-left hover:underline"
      onClick={() => setFilter(value)}
    >
      {label}
    </button>
  );
}
