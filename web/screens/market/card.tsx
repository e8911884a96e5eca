import type { ReactNode } from "react";
import { Link } from "wouter";
import type { ServerSummary } from "../../../workers/contract/market/servers.ts";
import { listingPath } from "../../app/paths.ts";
import { AddToToolboxButton } from "../../servers/add-to-toolbox.tsx";
import { serverNameOf, summaryOf } from "../../servers/built-in-text.ts";
import { ServerFacts } from "../../servers/facts.tsx";
import { ServerIcon } from "../../servers/icon.tsx";
import { t } from "./messages.ts";

export function ServerCard({ server }: { server: ServerSummary }): ReactNode {
  return (
    <li className="card relative flex flex-col gap-3 p-4 transition-colors hover:border-edge">
      <div className="flex items-center gap-3">
        <ServerIcon server={server} />
        <div className="flex-1">
          <h2 className="truncate font-semibold">
            {/* The link covers the card, and the button lies above it. */}
            <Link href={listingPath(server.slug)} className="after:absolute after:inset-0">
              {serverNameOf(server.slug, server.name)}
            </Link>
          </h2>
          <p className="truncate text-xs text-muted">{server.sample ? t.sample : server.publisher}</p>
        </div>
        <div className="relative flex shrink-0">
          <AddToToolboxButton server={server} size="small" />
        </div>
      </div>
      <p className="mb-auto line-clamp-2 text-muted">{summaryOf(server)}</p>
      <ServerFacts server={server} />
    </li>
  );
}
