import { useQuery } from "@tanstack/react-query";
import { MessagesSquare, Server } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "wouter";
import type { QuotaUse } from "../../../../workers/contract/storage.ts";
import { invalidate, invalidateAfter } from "../../../api/cache.ts";
import { callApi } from "../../../api/client.ts";
import { useTeams } from "../../../api/teams.ts";
import { listingPath } from "../../../app/paths.ts";
import { useSearchParam } from "../../../app/use-search-param.ts";
import { deleteDialogue, deletingDialogue } from "../../../dialogues/delete-dialogue.ts";
import { formatBytes, formatRelative } from "../../../i18n/format.ts";
import { DeleteServerButton } from "../../../servers/delete-server-button.tsx";
import { StatusBadge } from "../../../servers/facts.tsx";
import { Select } from "../../../ui/forms/field.tsx";
import { Section } from "../../../ui/layout/page.tsx";
import { ListRow, RowList } from "../../../ui/layout/rows.tsx";
import { ConfirmButton } from "../../../ui/overlays/confirm-button.tsx";
import { Meter } from "../../../ui/status/meter.tsx";
import { Notice } from "../../../ui/status/notice.tsx";
import { EmptyState, QueryView } from "../../../ui/status/states.tsx";
import { t } from "./messages.ts";

export default function Quota(): ReactNode {
  const [team, setTeam] = useSearchParam("team");
  const teams = useTeams();
  const use = useQuery({
    queryKey: ["/quota", team],
    queryFn: () => (team ? callApi("GET /teams/{team}/quota", { params: { team } }) : callApi("GET /me/quota")),
    staleTime: 0,
  });
  const picker = teams.length > 0 && (
    <div className="w-48">
      <Select aria-label={t.whose} value={team} onChange={(event) => setTeam(event.target.value)}>
        <option value="">{t.mine}</option>
        {teams.map(({ slug, name }) => (
          <option key={slug} value={slug}>
            {name}
          </option>
        ))}
      </Select>
    </div>
  );
  const mayDelete = !team || teams.some(({ slug, role }) => slug === team && role === "owner");
  return (
    <>
      <Section title={t.title} description={team ? t.teamDescription : t.description} actions={picker}>
        <QueryView query={use}>{(data) => <Meters {...data} />}</QueryView>
      </Section>
      {use.data && !team && <Dialogues {...use.data} />}
      {use.data && <Servers servers={use.data.servers} mayDelete={mayDelete} />}
    </>
  );
}

function Meters({ bytes, limitBytes, serverCount, serverLimit, kinds }: QuotaUse): ReactNode {
  const parts = kinds.map(({ kind, bytes }) => `${t.kinds[kind]} ${formatBytes(bytes)}`);
  return (
    <>
      <div className="grid gap-3 sm:grid-cols-2">
        <Meter
          label={t.bytesUsed(formatBytes(bytes), limitBytes === null ? null : formatBytes(limitBytes))}
          share={limitBytes && bytes / limitBytes}
          hint={parts.join(" · ") || t.nothingStored}
        />
        <Meter
          label={t.serversUsed(serverCount, serverLimit)}
          share={serverLimit && serverCount / serverLimit}
          hint={t.serversHint}
        />
      </div>
      {limitBytes === null && <Notice>{t.notInForce}</Notice>}
      {limitBytes !== null && bytes >= limitBytes && <Notice tone="warn">{t.storageFull}</Notice>}
      {serverLimit !== null && serverCount >= serverLimit && <Notice tone="warn">{t.serversFull}</Notice>}
    </>
  );
}

function Dialogues({ dialogues }: QuotaUse): ReactNode {
  return (
    <Section title={t.dialogues} description={t.dialoguesHint}>
      <RowList items={dialogues} empty={<EmptyState icon={MessagesSquare} title={t.noDialogues} />}>
        {({ id, title, updatedAt, bytes }) => (
          <ListRow
            key={id}
            title={
              <Link href={`/chat/${id}`} className="link">
                {title ?? t.untitled}
              </Link>
            }
            facts={[formatBytes(bytes), t.lastUsed(formatRelative(updatedAt))]}
            actions={
              <ConfirmButton
                size="small"
                danger
                label={deletingDialogue.action}
                title={deletingDialogue.title}
                description={deletingDialogue.hint(title ?? t.untitled)}
                action={() => invalidateAfter(deleteDialogue(id), "/quota")}
              />
            }
          />
        )}
      </RowList>
    </Section>
  );
}

function Servers({ servers, mayDelete }: Pick<QuotaUse, "servers"> & { mayDelete: boolean }): ReactNode {
  return (
    <Section title={t.servers} description={t.serversListHint}>
      <RowList items={servers} empty={<EmptyState icon={Server} title={t.noServers} />}>
        {(server) => (
          <ListRow
            key={server.slug}
            title={
              <>
                <Link href={listingPath(server.slug)} className="link">
                  {server.name}
                </Link>
                <StatusBadge status={server.status} />
              </>
            }
            facts={[formatBytes(server.bytes), server.slug]}
            actions={
              mayDelete && <DeleteServerButton size="small" server={server} onDeleted={() => invalidate("/quota")} />
            }
          />
        )}
      </RowList>
    </Section>
  );
}
