import type { ReactNode } from "react";
import type { Server } from "../../workers/contract/market/servers.ts";
import { dropListingQueries } from "../api/cache.ts";
import { callApi } from "../api/client.ts";
import { Field, Input } from "../ui/forms/field.tsx";
import { ConfirmButton } from "../ui/overlays/confirm-button.tsx";
import { t } from "./messages.ts";

interface DeleteServerButtonProps {
  server: Pick<Server, "slug" | "name">;
  size?: "small";
  onDeleted: () => unknown;
}

/** Deletes a server once its slug has been typed. */
export function DeleteServerButton({ server: { slug, name }, size, onDeleted }: DeleteServerButtonProps): ReactNode {
  async function remove(field: (name: string) => string): Promise<void> {
    if (field("slug").trim() !== slug) throw new Error(t.notTheSlug);
    await callApi("DELETE /servers/{slug}", { params: { slug } });
    await Promise.all([onDeleted(), dropListingQueries()]);
  }

  return (
    <ConfirmButton
      danger
      size={size}
      label={t.delete}
      title={t.deleteTitle(name)}
      description={t.deleteHint}
      action={remove}
    >
      <Field label={t.typeSlug(slug)}>
        <Input name="slug" required autoComplete="off" autoCapitalize="none" className="font-mono" />
      </Field>
    </ConfirmButton>
  );
}
