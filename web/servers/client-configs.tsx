import { type ReactNode, useState } from "react";
import type { Server } from "../../workers/contract/market/servers.ts";
import { localize } from "../i18n/locale.ts";
import { SegmentedControl } from "../ui/forms/segmented-control.tsx";
import { Json } from "../ui/text/code.tsx";
import { buildClientConfigs } from "./client-files.ts";

const t = { client: localize("Client", "클라이언트"), saveAs: localize("Save as", "저장 위치") };

/** Shows the config file that connects another MCP client to a server, for the client that the user picks. */
export function ClientConfigs({ server }: { server: Pick<Server, "slug" | "url" | "auth"> }): ReactNode {
  const [chosen, choose] = useState("Claude Code");
  const configs = buildClientConfigs(server);
  const current = configs.find(({ client }) => client === chosen);
  const options = configs.map(({ client }) => ({ value: client, label: client }));
  return (
    <>
      <div className="flex flex-wrap items-center justify-between gap-2">
        <SegmentedControl label={t.client} options={options} value={chosen} onChange={choose} />
        <p className="text-xs text-muted">
          {t.saveAs} <code className="text-ink">{current?.file}</code>
        </p>
      </div>
      <Json value={current?.config} />
    </>
  );
}
