import { useQuery } from "@tanstack/react-query";
import { Check, SearchX } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Link } from "wouter";
import { keyFieldsOf, needsCredential } from "../../../workers/contract/credentials/keys.ts";
import type { ImportedServer } from "../../../workers/contract/market/imports.ts";
import type { ServerSummary } from "../../../workers/contract/market/servers.ts";
import { invalidate } from "../../api/cache.ts";
import { callApi, hasReason } from "../../api/client.ts";
import { ownServersQuery } from "../../api/servers.ts";
import { listingPath } from "../../app/paths.ts";
import { t as servers } from "../../servers/messages.ts";
import { OwnerField } from "../../teams/owner-fields.tsx";
import { Button, buttonClass } from "../../ui/button.tsx";
import { useSubmit } from "../../ui/forms/submit.ts";
import { Section } from "../../ui/layout/page.tsx";
import { ListRow, RowList } from "../../ui/layout/rows.tsx";
import { Badge, ErrorNotice, Notice } from "../../ui/status/notice.tsx";
import { EmptyState } from "../../ui/status/states.tsx";
import { Explained } from "../../ui/text/explained.tsx";
import { t } from "./messages.ts";

/** How long the rate limit on contacting servers takes to start again. */
const RATE_PERIOD_MS = 60_000;

interface RegistrationState {
  busy?: boolean;
  server?: ServerSummary | undefined;
  error?: Error;
}

export function FoundServers({ found }: { found: ImportedServer[] }): ReactNode {
  const mine = useQuery(ownServersQuery);
  const [states, setStates] = useState(new Map<ImportedServer, RegistrationState>());
  const [team, setTeam] = useState("");
  const [isPaused, setPaused] = useState(false);
  const stateOf = (entry: ImportedServer): RegistrationState =>
    states.get(entry) ?? { server: mine.data?.find(({ url }) => url === entry.url) };

  /** A config may have more servers than one minute's rate allows, so this waits once for the next minute. */
  function registerWithinRate(entry: ImportedServer): Promise<ServerSummary> {
    const send = () => callApi("POST /servers", { body: { ...entry, team: team || undefined } });
    return send().catch(async (error: unknown) => {
      if (!hasReason(error, "too_many_inspections")) throw error;
      setPaused(true);
      await new Promise((resolve) => setTimeout(resolve, RATE_PERIOD_MS));
      setPaused(false);
      return send();
    });
  }

  const register = useSubmit({
    // Servers are registered one at a time, because each request contacts its server and counts towards a rate limit.
    mutationFn: async (entries: ImportedServer[]) => {
      const setState = (entry: ImportedServer, state: RegistrationState): void =>
        setStates((previous) => new Map(previous).set(entry, state));
      for (const entry of entries) setState(entry, { busy: true });
      for (const entry of entries) {
        await registerWithinRate(entry).then(
          (server) => setState(entry, { server }),
          (error: Error) => setState(entry, { error }),
        );
      }
    },
    onSettled: () => invalidate("/servers", "/toolbox", "/teams"),
  });

  const unregistered = found.filter((entry) => !stateOf(entry).server);
  const registerAll = unregistered.length > 1 && (
    <Button variant="primary" busy={register.isPending} onClick={() => register.mutate(unregistered)}>
      {t.registerAll}
    </Button>
  );
  return (
    <Section title={t.found(found.length)} description={found.length > 0 && t.foundHint} actions={registerAll}>
      {unregistered.length > 0 && <OwnerField value={team} onChange={({ target }) => setTeam(target.value)} />}
      {isPaused && <Notice>{t.paused}</Notice>}
      <RowList items={[...found.entries()]} empty={<EmptyState icon={SearchX} title={t.nothingFound} />}>
        {([index, entry]) => (
          <FoundRow
            key={index}
            entry={entry}
            {...stateOf(entry)}
            waiting={register.isPending}
            onRegister={() => register.mutate([entry])}
          />
        )}
      </RowList>
    </Section>
  );
}

interface FoundRowProps extends RegistrationState {
  entry: ImportedServer;
  /** Set while any of the servers is being registered. */
  waiting: boolean;
  onRegister: () => void;
}

function FoundRow(props: FoundRowProps): ReactNode {
  const { entry, busy, server, error, waiting, onRegister } = props;
  const { name, url, auth, noteExplanations = [] } = entry;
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
      {server.toolCount === 0 && needsCredential(server.auth) ? servers.connect : t.open}
    </Link>
  ) : (
    <Button
      size="small"
      busy={busy}
      disabled={waiting && !busy}
      aria-label={`${t.register}: ${name}`}
      onClick={onRegister}
    >
      {t.register}
    </Button>
  );
  const { headers, parameters } = keyFieldsOf(auth);
  const keys = [...headers.map(({ name }) => name), ...parameters.map(({ name }) => `?${name}=`)].join(", ");
  return (
    <ListRow title={title} facts={[url, keys, auth.type === "oauth" && servers.auth.oauth]} actions={action}>
      {noteExplanations.map((note) => (
        <p key={note.reason} className="text-xs text-warn">
          <Explained of={note} />
        </p>
      ))}
      <ErrorNotice error={error} />
    </ListRow>
  );
}
