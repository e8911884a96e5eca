import type { ReactNode } from "react";
import { DEFAULT_TOOLBOX, teamOfHandle } from "../../workers/contract/toolboxes/toolbox-handles.ts";
import { chooseToolbox, useToolboxes, useToolboxId } from "../api/toolboxes.ts";
import { localize } from "../i18n/locale.ts";
import { classNames } from "../ui/class-names.ts";

const t = {
  toolbox: localize("Toolbox", "도구함"),
  default: localize("Default", "기본"),
  gone: localize(
    (id: string) => `${id} (gone)`,
    (id) => `${id} (없음)`,
  ),
};

/** Returns a toolbox's name to show. Until it is renamed, the default one has its name in the user's language. */
export function toolboxNameOf({ id, name }: { id: string; name: string }): string {
  return id === DEFAULT_TOOLBOX && name === id ? t.default : name;
}

/** Returns a toolbox's name, with its team's slug if it has one, for where it stands beside other owners' toolboxes. */
export function toolboxLabelOf(toolbox: { id: string; name: string }): string {
  const team = teamOfHandle(toolbox.id);
  return team && !toolbox.name.startsWith(toolbox.id) ? `${toolbox.name} (${team})` : toolboxNameOf(toolbox);
}

/** Returns a function that gives the name to show for a toolbox's id. */
export function useToolboxNames(): (id: string) => string {
  const toolboxes = useToolboxes().data;
  return (id) => toolboxLabelOf(toolboxes?.find((toolbox) => toolbox.id === id) ?? { id, name: id });
}

interface ToolboxPickerProps {
  size?: "small";
  onChange?: (id: string) => void;
}

/** Switches the toolbox in view. Someone who has only one sees nothing. */
export function ToolboxPicker({ size, onChange = chooseToolbox }: ToolboxPickerProps): ReactNode {
  const current = useToolboxId();
  const toolboxes = useToolboxes().data;
  // A dialogue keeps its toolbox's id even when that toolbox has been deleted.
  const gone = toolboxes?.every(({ id }) => id !== current) ? [{ id: current, name: t.gone(current) }] : [];
  const options = [...gone, ...(toolboxes ?? [])];
  if (options.length < 2) return null;
  return (
    <label className={classNames("flex shrink-0 items-center gap-2 text-muted", size && "text-xs")}>
      {t.toolbox}
      <select
        value={current}
        onChange={({ target }) => onChange(target.value)}
        className={classNames(
          "field-sizing-content max-w-44 truncate rounded-md border border-edge bg-surface pr-7 pl-2 font-medium text-ink -outline-offset-1",
          size ? "h-6" : "h-8",
        )}
      >
        {options.map((toolbox) => (
          <option key={toolbox.id} value={toolbox.id}>
            {toolboxLabelOf(toolbox)}
          </option>
        ))}
      </select>
    </label>
  );
}
