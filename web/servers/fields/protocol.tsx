import type { ComponentProps, ReactNode } from "react";
import { PROTOCOL_VERSIONS } from "../../../workers/contract/limits.ts";
import type { PinnedProtocol } from "../../../workers/contract/market/inspections.ts";
import { Field, Select } from "../../ui/forms/field.tsx";
import { t } from "./messages.ts";

/** The form field that pins a server's protocol version. `toPinnedProtocol` reads its value. */
export function ProtocolField({
  initial,
  onChange,
}: { initial: PinnedProtocol } & Pick<ComponentProps<"select">, "onChange">): ReactNode {
  return (
    <Field label={t.protocol} hint={t.protocolHint}>
      <Select name="pinnedProtocol" defaultValue={initial ?? ""} onChange={onChange}>
        <option value="">{t.detectProtocol}</option>
        {PROTOCOL_VERSIONS.map((version) => (
          <option key={version}>{version}</option>
        ))}
      </Select>
    </Field>
  );
}

export function toPinnedProtocol(value: string | undefined): PinnedProtocol {
  return PROTOCOL_VERSIONS.find((version) => version === value) ?? null;
}
