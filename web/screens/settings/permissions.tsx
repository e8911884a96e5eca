import { type ReactNode, useId, useState } from "react";
import type { Tool } from "../../../workers/contract/protocol/mcp.ts";
import { toolRuleFor } from "../../../workers/contract/toolboxes/tool-rule.ts";
import type { Binding, BindingChanges, ToolRule } from "../../../workers/contract/toolboxes/toolbox.ts";
import { useServer } from "../../api/servers.ts";
import { useToolboxSettings } from "../../api/toolboxes.ts";
import { ToolTitle } from "../../tools/definition.tsx";
import { SearchInput, Select } from "../../ui/forms/field.tsx";
import { SegmentedControl } from "../../ui/forms/segmented-control.tsx";
import { QueryView } from "../../ui/status/states.tsx";
import { connections as t } from "./messages.ts";

const APPROVALS = (["writes", "always", "never"] as const).map((value) => ({ value, label: t.approvals[value] }));

const RULES: ToolRule[] = ["allow", "ask", "off"];

const MIN_TOOLS_FOR_FILTER = 9;

/** Says what a call of the tool does in chat, and what at the gateway. */
function effectOf({ approval, tools: rules }: Binding, tool: Tool, clientApproves: boolean): string {
  const inChat = toolRuleFor(tool, { approval, rules });
  const atGateway = toolRuleFor(tool, { approval, rules, clientApproves });
  return `${t.inChat[inChat]} · ${t.atGateway[atGateway === "ask" && clientApproves ? "withheld" : atGateway]}`;
}

interface PermissionsProps {
  binding: Binding;
  onChange: (changes: BindingChanges) => void;
}

/** Edits which of a model's calls need the user's approval, for the whole server and for each tool. */
export function Permissions({ binding, onChange }: PermissionsProps): ReactNode {
  const server = useServer(binding.server);
  const clientApproves = useToolboxSettings()?.gatewayApproval !== "madang";
  const [filter, setFilter] = useState("");
  const id = useId();
  const rules = new Map(Object.entries(binding.tools));
  const matches = ({ name }: Tool): boolean => name.toLowerCase().includes(filter.trim().toLowerCase());
  return (
    <>
      <SegmentedControl
        label={t.approval}
        options={APPROVALS}
        value={binding.approval}
        onChange={(approval) => onChange({ approval })}
      />
      {binding.toolCount >= MIN_TOOLS_FOR_FILTER && (
        <SearchInput label={t.filter} value={filter} onChange={({ target }) => setFilter(target.value)} />
      )}
      <QueryView query={server}>
        {({ tools }) => (
          <ul className="max-h-96 divide-y overflow-y-auto rounded-md border empty:hidden">
            {tools.filter(matches).map((tool, index) => (
              <li key={index} className="grid grid-cols-[1fr_8.5rem] items-center gap-3 py-1.5 pr-1.5 pl-3 text-[13px]">
                <div className="grid gap-0.5">
                  <ToolTitle tool={tool} />
                  <p id={`${id}-${index}`} className="text-xs text-muted">
                    {effectOf(binding, tool, clientApproves)}
                  </p>
                </div>
                <Select
                  aria-label={t.ruleFor(tool.name)}
                  aria-describedby={`${id}-${index}`}
                  value={rules.get(tool.name) ?? ""}
                  onChange={({ target }) =>
                    onChange({ tools: { [tool.name]: RULES.find((rule) => rule === target.value) ?? null } })
                  }
                >
                  <option value="">{t.byDefault}</option>
                  {RULES.map((rule) => (
                    <option key={rule} value={rule}>
                      {t.rule[rule]}
                    </option>
                  ))}
                </Select>
              </li>
            ))}
          </ul>
        )}
      </QueryView>
    </>
  );
}
