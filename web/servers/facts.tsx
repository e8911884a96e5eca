import { CircleCheck, CircleOff, KeyRound, LockOpen, ShieldCheck, UsersRound, Wrench } from "lucide-react";
import type { ReactNode } from "react";
import { needsCredential, takesKey } from "../../workers/contract/credentials/keys.ts";
import type { PinnedParts, ServerStatus, ServerSummary } from "../../workers/contract/market/servers.ts";
import { formatRelative } from "../i18n/format.ts";
import { Badge } from "../ui/status/notice.tsx";
import { t } from "./messages.ts";

const AUTH_ICONS = { none: LockOpen, header: KeyRound, query: KeyRound, oauth: ShieldCheck };

/** Shows a server's tool count, kind of authentication, limit to teams and health on one line. */
export function ServerFacts({ server: { toolCount, auth, health, teams } }: { server: ServerSummary }): ReactNode {
  const AuthIcon = AUTH_ICONS[auth.type];
  return (
    <ul className="flex flex-wrap gap-x-3 gap-y-1 text-xs text-muted *:flex *:items-center *:gap-1 [&_svg]:size-3.5">
      <li>
        <Wrench />
        {t.tools(toolCount)}
      </li>
      <li>
        <AuthIcon />
        {takesKey(auth) && !needsCredential(auth) ? t.optionalKey : t.auth[auth.type]}
      </li>
      {teams && (
        <li title={teams.join(", ")}>
          <UsersRound />
          {t.limited}
        </li>
      )}
      {health && (
        <li title={t.checked(formatRelative(health.checkedAt))} className={health.online ? "text-good" : "text-bad"}>
          {health.online ? <CircleCheck /> : <CircleOff />}
          {health.online ? t.online : t.offline}
        </li>
      )}
    </ul>
  );
}

/** Counts the prompts, resource templates and apps that a server has, and leaves out those of which it has none. */
export function countParts(parts: PinnedParts): string[] {
  return (["prompts", "resourceTemplates", "apps"] as const).flatMap((part) =>
    parts[part].length > 0 ? t[part](parts[part].length) : [],
  );
}

const STATUS_TONES = { draft: "neutral", published: "good", suspended: "bad" } as const;

export function StatusBadge({ status }: { status: ServerStatus }): ReactNode {
  return <Badge tone={STATUS_TONES[status]}>{t.status[status]}</Badge>;
}
