import { CircleOff } from "lucide-react";
import type { ReactNode } from "react";
import type { ApiToken } from "../../workers/contract/accounts.ts";
import { formatRelative, formatTime } from "../i18n/format.ts";
import { useToolboxNames } from "../toolboxes/toolbox-picker.tsx";
import { ListRow } from "../ui/layout/rows.tsx";
import { ConfirmButton } from "../ui/overlays/confirm-button.tsx";
import { Badge } from "../ui/status/notice.tsx";
import { tokens as t } from "./messages.ts";

interface TokenRowProps {
  token: ApiToken;
  /** One more fact to show about the token. */
  note?: string;
  onRevoke: () => Promise<void>;
}

export function TokenRow({ token, note, onRevoke }: TokenRowProps): ReactNode {
  const { name, start, scope, toolbox, createdAt, expiresAt, lastUsedAt } = token;
  const nameOf = useToolboxNames();
  const isExpired = expiresAt !== null && Date.parse(expiresAt) <= Date.now();
  const title = (
    <>
      {name}
      {scope === "mcp" && <Badge>{toolbox ? t.onlyToolbox(nameOf(toolbox)) : t.scopes.mcp}</Badge>}
      {isExpired && (
        <Badge tone="warn" icon={CircleOff}>
          {t.expired}
        </Badge>
      )}
    </>
  );
  return (
    <ListRow
      title={title}
      facts={[
        `${start}…`,
        t.created(formatRelative(createdAt)),
        lastUsedAt ? t.lastUsed(formatRelative(lastUsedAt)) : t.neverUsed,
        expiresAt && !isExpired && t.expires(formatTime(expiresAt)),
        note,
      ]}
      actions={
        <ConfirmButton
          size="small"
          danger
          label={t.revoke}
          title={t.revokeTitle(name)}
          description={t.revokeHint}
          action={onRevoke}
        />
      }
    />
  );
}
