import type { ReactNode } from "react";
import { toUrlTemplate } from "../../../workers/contract/credentials/url-keys.ts";
import type { Server } from "../../../workers/contract/market/servers.ts";
import { useInstance } from "../../api/session.ts";
import { chatPath } from "../../app/paths.ts";
import { ClientConfigs } from "../../servers/client-configs.tsx";
import { Section } from "../../ui/layout/page.tsx";
import { CopyLine } from "../../ui/text/copy.tsx";
import { t } from "./messages.ts";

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
