import type { ReactNode } from "react";
import { localizeModelLabel } from "../../../api/models.ts";
import { t } from "../messages.ts";
import type { ChatControls } from "../use-chat.ts";

export function ModelPicker({ chat: { models, model, chooseModel } }: { chat: ChatControls }): ReactNode {
  if (!model) return null;
  // A dialogue keeps its model's id even when that model is no longer offered.
  const options = models.some(({ id }) => id === model) ? models : [{ id: model, label: model }, ...models];
  return (
    <select
      aria-label={t.model}
      value={model}
      onChange={({ target }) => chooseModel(target.value)}
      className="field-sizing-content h-7 truncate rounded-md bg-surface pr-6 pl-1.5 text-xs font-medium text-muted hover:bg-sunken hover:text-ink"
    >
      {options.map(({ id, label }) => (
        <option key={id} value={id}>
          {localizeModelLabel(id, label)}
        </option>
      ))}
    </select>
  );
}
