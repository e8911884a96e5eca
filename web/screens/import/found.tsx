import { useMutation, useQuery } from "@tanstack/react-query";
import { Check, SearchX } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Link } from "wouter";
import type { ImportedServer } from "../../../workers/contract/imports.ts";
import type { Server, ServerSummary } from "../../../workers/contract/servers.ts";
import { invalidate } from "../../api/cache.ts";
import { api } from "../../api/client.ts";
import { ownServersQuery } from "../../api/servers.ts";
import { listingPath } from "../../app/places.ts";
import { t as servers } from "../../servers/messages.ts";
import { Button, buttonClass } from "../../ui/button.tsx";
import { Badge, ErrorNotice } from "../../ui/notice.tsx";
import { Section } from "../../ui/page.tsx";
import { Row, Rows } from "../../ui/rows.tsx";
import { Empty } from "../../ui/states.tsx";
import { t } from "./messages.ts";

interface Outcome {
  busy?: boolean;
  server?: ServerSummary | undefined;
  error?: Error;
}

export function FoundServers({ found }: { found: ImportedServer[] }): ReactNode {
  const mine = useQuery(ownServersQuery);
  const [outcomes, setOutcomes] = useState(new Map<ImportedServer, Outcome>());
  const outcomeOf = (entry: ImportedServer): Outcome =>
    outcomes.get(entry) ?? { server: mine.data?.find(({ url }) => url === entry.url) };

  const register = useMutation({
    // One at a time, because each contacts its server and counts towards a rate limit.
    mutationFn: async (entries: ImportedServer[]) => {
      const note = (entry: ImportedServer, outcome: Outcome): void =>
        setOutcomes((known) => new Map(known).set(entry, outcome));
      for (const entry of entries) note(entry, { busy: true });
      for (const entry of entries) {
        await api.post<Server>("/servers", entry).then(
          (server) => note(entry, { server }),
          (error: Error) => note(entry, { error }),
        );
      }
    },
    onSettled: () => invalidate("/servers", "/toolbox"),
  });

  const left = found.filter((entry) => !outcomeOf(entry).server);
  const registerAll = left.length > 1 && (
    <Button variant="primary" busy={left.some((entry) => outcomeOf(entry).busy)} onClick={() => register.mutate(left)}>
      {t.registerAll}
    </Button>
  );
  return (
    <Section title={t.found(found.length)} description={found.length > 0 && t.foundHint} actions={registerAll}>
      <Rows items={[...found.entries()]} empty={<Empty icon={SearchX} title={t.nothingFound} />}>
        {([index, entry]) => (
          <FoundRow key={index} entry={entry} {...outcomeOf(entry)} onRegister={() => register.mutate([entry])} />
        )}
      </Rows>
    </Section>
  );
}

function FoundRow(props: Outcome & { entry: ImportedServer; onRegister: () => void }): ReactNode {
  const { entry, busy, server, error, onRegister } = props;
  const { name, url, auth, notes = [] } = entry;
  const title = (
    <>
      {name}
      <span role="status" className="flex">
        {server && (
          <Badge tone="good" icon={Check}>
            {t.registered}
          </Badge>
        )}
      </span>
    </>
  );
  const action = server ? (
    <Link href={listingPath(server.slug)} className={buttonClass({ size: "small" })}>
      {server.toolCount === 0 && server.auth.type !== "none" ? servers.connect : t.open}
    </Link>
  ) : (
    <Button size="small" busy={busy} aria-label={`${t.register}: ${name}`} onClick={onRegister}>
      {t.register}
    </Button>
  );
  const headers = auth.type === "header" && auth.headers.map((header) => header.name).join(", ");
  return (
    <Row title={title} facts={[url, headers, auth.type === "oauth" && servers.auth.oauth]} actions={action}>
      {notes.length > 0 && (
        <p lang="en" className="text-xs text-warn">
          {notes.join(" ")}
        </p>
      )}
      <ErrorNotice error={error} />
    </Row>
  );
}
