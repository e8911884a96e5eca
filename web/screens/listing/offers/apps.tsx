import type { ReactNode } from "react";
import type { Server } from "../../../../workers/contract/market/servers.ts";
import { PinnedApp } from "../../../revisions/pinned-app.tsx";
import { t } from "../messages.ts";
import { ItemBrowser } from "./item-browser.tsx";

export default function AppsTab({ server }: { server: Server }): ReactNode {
  const items = server.apps.map((app) => ({ name: app.uri, app }));
  return (
    <ItemBrowser label={t.apps} param="app" items={items}>
      {({ app }) => <PinnedApp app={app} slug={server.slug} revision={server.revision} snapshot={server} />}
    </ItemBrowser>
  );
}
