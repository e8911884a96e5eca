import type { ReactNode } from "react";
import { gatewayPath } from "../../../../workers/contract/toolboxes/toolbox-handles.ts";
import type { Toolbox, ToolboxChanges } from "../../../../workers/contract/toolboxes/toolboxes.ts";
import { invalidateAfter } from "../../../api/cache.ts";
import { callApi } from "../../../api/client.ts";
import { useInstance } from "../../../api/session.ts";
import { SegmentedControl } from "../../../ui/forms/segmented-control.tsx";
import { useAutosave } from "../../../ui/forms/submit.ts";
import { gatewayOptions as t } from "./messages.ts";

const MODES = (["list", "search"] as const).map((value) => ({ value, label: t.modes[value] }));
const APPROVERS = (["client", "madang"] as const).map((value) => ({ value, label: t.approvers[value] }));

/** Edits how the gateway serves a toolbox. */
export function GatewayOptions({ toolbox }: { toolbox: Toolbox }): ReactNode {
  const [{ mode, gatewayApproval }, change] = useAutosave(
    toolbox,
    (stored, changes: ToolboxChanges) => ({ ...stored, ...changes }),
    (body) =>
      invalidateAfter(callApi("PATCH /toolboxes/{toolbox}", { params: { toolbox: toolbox.id }, body }), "/toolboxes"),
  );
  return (
    <fieldset disabled={!toolbox.mayChange} className="card divide-y">
      <Option title={t.approver} hint={t.approverHint}>
        <SegmentedControl
          label={t.approver}
          options={APPROVERS}
          value={gatewayApproval}
          onChange={(chosen) => change({ gatewayApproval: chosen })}
        />
      </Option>
      <Option title={t.mode} hint={t.modeHints[mode]}>
        <SegmentedControl label={t.mode} options={MODES} value={mode} onChange={(chosen) => change({ mode: chosen })} />
      </Option>
      <Option title={t.oneServer} hint={t.oneServerHint}>
        <code className="text-xs break-all">{useInstance().url + gatewayPath(toolbox.id, "<slug>")}</code>
      </Option>
    </fieldset>
  );
}

function Option({ title, hint, children }: { title: string; hint: string; children: ReactNode }): ReactNode {
  return (
    <div className="flex flex-wrap items-center gap-x-4 gap-y-2 px-4 py-3">
      <div className="grid flex-1 basis-52 gap-0.5">
        <p className="font-medium">{title}</p>
        <p className="text-xs text-muted">{hint}</p>
      </div>
      {children}
    </div>
  );
}
