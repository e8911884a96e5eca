import type { ReactNode } from "react";
import { useState } from "react";
import { toUrlTemplate } from "../../../../workers/contract/credentials/url-keys.ts";
import type { Server } from "../../../../workers/contract/market/servers.ts";
import { useInstance } from "../../../api/session.ts";
import { chatPath } from "../../../app/paths.ts";
import { SegmentedControl } from "../../../ui/forms/segmented-control.tsx";
import { Section } from "../../../ui/layout/page.tsx";
import { Code } from "../../../ui/text/code.tsx";
import { CopyLine } from "../../../ui/text/copy.tsx";
import { t } from "../messages.ts";
import { buildClientConfigs } from "./client-configs.ts";

export default function ClientsTab({ server }: { server: Server }): ReactNode {
  const { url: origin } = useInstance();
  return (
    <div className="grid max-w-3xl gap-6">
      <Section title={t.endpoint}>
        <CopyLine text={toUrlTemplate(server, (variable) => `{${variable}}`).url} />
      </Section>
      <Section title={t.config} description={t.configHint}>
        <ClientConfigs server={server} />
      </Section>
      <Section title={t.chatLink}>
        <CopyLine text={origin + chatPath(server.slug)} />
      </Section>
    </div>
  );
}

/** Shows the config file that connects another MCP client to a server, for the client that the user picks. */
function ClientConfigs({ server }: { server: Server }): ReactNode {
  const [chosen, choose] = useState("Claude Code");
  const configs = buildClientConfigs(server);
  const current = configs.find(({ client }) => client === chosen);
  const options = configs.map(({ client }) => ({ value: client, label: client }));
  return (
    <>
      <div className="flex flex-wrap items-center justify-between gap-2">
        <SegmentedControl label={t.client} options={options} value={chosen} onChange={choose} />
        <p className="text-xs text-muted">
          {t.addToFile} <code className="text-ink">{current?.file}</code>
        </p>
      </div>
      {current && <Code text={current.text} language={current.language} />}
    </>
  );
}
