import type { ComponentProps, ReactNode } from "react";
import { useServer } from "../../api/servers.ts";
import { ArgumentsForm } from "../../tools/arguments-form.tsx";
import { Loading } from "../../ui/status/states.tsx";
import type { DisplayCall } from "../turn.ts";

/** Edits a call's arguments by its tool's schema, or as JSON if the tool is no longer listed. */
export function CallForm({
  call,
  ...form
}: { call: DisplayCall } & Omit<ComponentProps<typeof ArgumentsForm>, "schema">): ReactNode {
  const server = useServer(call.server);
  if (server.isPending) return <Loading />;
  return <ArgumentsForm schema={server.data?.tools.find(({ name }) => name === call.tool)?.inputSchema} {...form} />;
}
