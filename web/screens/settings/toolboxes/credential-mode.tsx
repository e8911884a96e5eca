import type { ReactNode } from "react";
import type { CredentialMode } from "../../../../workers/contract/toolboxes/toolbox.ts";
import { SegmentedControl } from "../../../ui/forms/segmented-control.tsx";
import { teamCredentials as t } from "./messages.ts";

const MODES = (["own", "shared"] as const).map((value) => ({ value, label: t.modes[value] }));

interface CredentialModeSwitchProps {
  value: CredentialMode;
  onChange: (value: CredentialMode) => void;
}

/** Chooses whose credential an item of a team's toolbox uses. */
export function CredentialModeSwitch(props: CredentialModeSwitchProps): ReactNode {
  return (
    <div className="grid gap-1">
      <SegmentedControl label={t.credential} options={MODES} {...props} />
      <p className="text-xs text-muted">{t.hints[props.value]}</p>
    </div>
  );
}
