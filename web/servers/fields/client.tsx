import type { ReactNode } from "react";
import type { Credentials } from "../../../workers/contract/credentials/auth.ts";
import { useDraftField } from "../../ui/forms/draft.ts";
import { Field, Input, Textarea } from "../../ui/forms/field.tsx";
import { SegmentedControl } from "../../ui/forms/segmented-control.tsx";
import { t } from "./messages.ts";

const PROOFS = [
  { value: "secret", label: t.bySecret },
  { value: "key", label: t.bySignedJwt },
];

/** The form fields for a holder's own OAuth client. `readClient` reads them. */
export function ClientFields({ required }: { required?: boolean }): ReactNode {
  const [proof, setProof] = useDraftField("clientProof", "secret");
  return (
    <>
      <SegmentedControl label={t.clientProof} options={PROOFS} value={proof} onChange={setProof} />
      <Field label={t.clientId}>
        <Input name="credentials.clientId" required={required} autoComplete="off" autoCapitalize="none" />
      </Field>
      {proof === "secret" ? (
        <Field label={t.clientSecret}>
          <Input name="credentials.clientSecret" type="password" required={required} autoComplete="new-password" />
        </Field>
      ) : (
        <>
          <Field label={t.privateKey}>
            <Textarea
              name="credentials.privateKey"
              secret
              required={required}
              placeholder="-----BEGIN PRIVATE KEY-----"
              autoComplete="off"
              spellCheck={false}
              className="font-mono"
            />
          </Field>
          <div className="grid gap-3 sm:grid-cols-2">
            <Field label={t.algorithm} hint={t.algorithmHint}>
              <Input name="credentials.algorithm" className="font-mono" />
            </Field>
            <Field label={t.keyId} hint={t.keyIdHint}>
              <Input name="credentials.keyId" autoComplete="off" autoCapitalize="none" className="font-mono" />
            </Field>
          </div>
        </>
      )}
    </>
  );
}

export function readClient(field: (name: string) => string): Credentials {
  const names = ["clientId", "clientSecret", "privateKey", "algorithm", "keyId"];
  return Object.fromEntries(
    names.map((name) => [name, field(`credentials.${name}`).trim()]).filter(([, value]) => value),
  );
}
