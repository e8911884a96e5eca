import type { ReactNode } from "react";
import { keyFieldsOf, withParameters } from "../../../workers/contract/credentials/keys.ts";
import { movableKeys } from "../../../workers/contract/credentials/url-keys.ts";
import type { Server } from "../../../workers/contract/market/servers.ts";
import { invalidateAfter, MARKET_COLLECTIONS } from "../../api/cache.ts";
import { callApi } from "../../api/client.ts";
import { Field, Input } from "../../ui/forms/field.tsx";
import { ConfirmButton } from "../../ui/overlays/confirm-button.tsx";
import { Notice } from "../../ui/status/notice.tsx";
import { t } from "./messages.ts";

/** Tells the owner of a server whose stored URL holds a key to replace it, and lets them. */
export function UrlKeyNotice({ server: { slug, url, auth, status } }: { server: Server }): ReactNode {
  const names = movableKeys(url).map(({ name }) => name);
  if (names.length === 0) return null;

  function replace(field: (name: string) => string): Promise<unknown> {
    const parameters = [...keyFieldsOf(auth).parameters, ...names.map((name) => ({ name, description: "" }))];
    const credentials = Object.fromEntries(names.map((name) => [name, field(`credentials.${name}`)]));
    const body = { auth: withParameters(auth, parameters), credentials };
    return invalidateAfter(callApi("PATCH /servers/{slug}", { params: { slug }, body }), ...MARKET_COLLECTIONS);
  }

  const button = (
    <ConfirmButton
      size="small"
      label={t.replaceUrlKey}
      title={t.replaceUrlKey}
      description={status === "published" ? `${t.replaceUrlKeyHint} ${t.thenAskForReview}` : t.replaceUrlKeyHint}
      action={replace}
    >
      {names.map((name) => (
        <Field key={name} label={<code>{name}</code>}>
          <Input name={`credentials.${name}`} type="password" autoComplete="off" required />
        </Field>
      ))}
    </ConfirmButton>
  );
  return (
    <Notice tone="warn" action={button}>
      <p className="font-medium">{t.urlHoldsKey}</p>
      <p>{t.urlHoldsKeyHint}</p>
    </Notice>
  );
}
