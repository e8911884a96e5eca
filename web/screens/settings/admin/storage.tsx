import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import type { StorageUse, TableSize } from "../../../../workers/contract/storage.ts";
import { callApi } from "../../../api/client.ts";
import { formatBytes, formatNumber } from "../../../i18n/format.ts";
import { Section } from "../../../ui/layout/page.tsx";
import { Table } from "../../../ui/layout/table.tsx";
import { Meter } from "../../../ui/status/meter.tsx";
import { Notice } from "../../../ui/status/notice.tsx";
import { QueryView } from "../../../ui/status/states.tsx";
import { t as admin } from "./messages.ts";

const t = admin.storage;

const SHOWN_TABLES = 8;
const NEARLY_FULL = 0.8;

export default function Storage(): ReactNode {
  const storage = useQuery({ queryKey: ["/storage"], queryFn: () => callApi("GET /storage"), staleTime: 60_000 });
  return (
    <>
      <Section title={t.title} description={t.hint}>
        <QueryView query={storage}>{(use) => <Fullness {...use} />}</QueryView>
      </Section>
      {storage.data && <Contents {...storage.data} />}
      {storage.data && <Owners {...storage.data} />}
    </>
  );
}

function Fullness({ bytes, limitBytes, dialogueDays }: StorageUse): ReactNode {
  const share = bytes / limitBytes;
  return (
    <>
      <Meter
        label={t.used(formatBytes(bytes), formatBytes(limitBytes))}
        share={share}
        hint={dialogueDays === null ? t.keptForEver : t.keptFor(dialogueDays)}
      />
      {share >= NEARLY_FULL && <Notice tone="warn">{t.nearlyFull}</Notice>}
    </>
  );
}

function Contents({ bytes, tables }: StorageUse): ReactNode {
  const shown = tables.filter(({ rows }) => rows > 0).slice(0, SHOWN_TABLES);
  const rest = shown.reduce((left, table) => left - table.bytes, bytes);
  const rows = [...shown.map(toCells), [t.rest, "", formatBytes(Math.max(rest, 0))]];
  return (
    <Section title={t.contents} description={shown.some(({ estimated }) => estimated) && t.contentsHint}>
      <Table label={t.contents} head={t.head} rows={rows} />
    </Section>
  );
}

function Owners({ owners }: StorageUse): ReactNode {
  if (owners.length === 0) return null;
  const rows = owners.map(({ name, user, team, bytes }) => [
    <span key={name} className="wrap-anywhere">
      {name} <span className="text-xs text-muted">{user?.email ?? t.team(team ?? "")}</span>
    </span>,
    formatBytes(bytes),
  ]);
  return (
    <Section title={t.owners} description={t.ownersHint}>
      <Table label={t.owners} head={t.ownersHead} rows={rows} />
    </Section>
  );
}

function toCells({ name, rows, bytes, estimated }: TableSize): ReactNode[] {
  const mark = estimated ? "≈ " : "";
  const title = (
    <>
      {t.tables.get(name)} <span className="font-mono text-xs text-muted">{name}</span>
    </>
  );
  return [title, mark + formatNumber(rows), mark + formatBytes(bytes)];
}
