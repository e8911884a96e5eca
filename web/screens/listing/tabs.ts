import { type ComponentType, lazy } from "react";
import type { Role } from "../../../workers/contract/accounts.ts";
import type { Server } from "../../../workers/contract/market/servers.ts";
import type { Binding } from "../../../workers/contract/toolboxes/toolbox.ts";
import { needsConnecting } from "../../servers/connection-state.tsx";
import { t } from "./messages.ts";
import { ToolsTab } from "./offers/tools.tsx";

interface ListingTab {
  /** The tab's path, relative to /servers/{slug}. */
  path: string;
  label: string;
  Panel: ComponentType<{ server: Server }>;
  shown?: (server: Server, binding: Binding | undefined, role: Role | undefined, hasTeams: boolean) => boolean;
}

/** Whether a request for a server's prompts or resources could be sent. Anyone else is shown what the revision holds. */
function canRequest(binding: Binding | undefined, kind: keyof Binding["offers"]): boolean {
  return binding?.offers[kind] === true && !needsConnecting(binding);
}

export const LISTING_TABS: ListingTab[] = [
  { path: "", label: t.tools, Panel: ToolsTab },
  {
    path: "resources",
    label: t.resources,
    Panel: lazy(() => import("./offers/resources.tsx")),
    shown: (_, binding) => canRequest(binding, "resources"),
  },
  {
    path: "resources",
    label: t.resources,
    Panel: lazy(async () => ({ default: (await import("./offers/definitions.tsx")).TemplateDefinitions })),
    shown: ({ resourceTemplates }, binding) => resourceTemplates.length > 0 && !canRequest(binding, "resources"),
  },
  {
    path: "prompts",
    label: t.prompts,
    Panel: lazy(() => import("./offers/prompts.tsx")),
    shown: (_, binding) => canRequest(binding, "prompts"),
  },
  {
    path: "prompts",
    label: t.prompts,
    Panel: lazy(async () => ({ default: (await import("./offers/definitions.tsx")).PromptDefinitions })),
    shown: ({ prompts }, binding) => prompts.length > 0 && !canRequest(binding, "prompts"),
  },
  { path: "apps", label: t.apps, Panel: lazy(() => import("./offers/apps.tsx")), shown: ({ apps }) => apps.length > 0 },
  { path: "tests", label: t.tests, Panel: lazy(() => import("../../tool-tests/tab.tsx")), shown: ({ mine }) => mine },
  { path: "clients", label: t.clients, Panel: lazy(() => import("./clients/clients.tsx")) },
  { path: "revisions", label: t.revisions, Panel: lazy(() => import("./revisions.tsx")) },
  { path: "health", label: t.health, Panel: lazy(() => import("./health/health.tsx")) },
  { path: "usage", label: t.usage, Panel: lazy(() => import("./health/usage.tsx")), shown: ({ mine }) => mine },
  { path: "manage", label: t.manage, Panel: lazy(() => import("./manage/manage.tsx")), shown: ({ mine }) => mine },
  {
    path: "access",
    label: t.access,
    Panel: lazy(() => import("./access/access.tsx")),
    shown: ({ mine, teams }, _, role, hasTeams) => (mine || role === "admin") && (hasTeams || teams !== null),
  },
  {
    path: "moderation",
    label: t.moderation,
    Panel: lazy(() => import("./manage/moderation.tsx")),
    shown: ({ mine }, _, role) => !mine && (role === "reviewer" || role === "admin"),
  },
];
