import { type ReactNode, useId } from "react";
import type { ServerChanges, Snapshot } from "../../../workers/contract/market/servers.ts";
import { useCategories } from "../../api/servers.ts";
import { Field, Input, Textarea } from "../../ui/forms/field.tsx";
import { t } from "./messages.ts";

type ListingText = Partial<Pick<Snapshot, "name" | "description" | "category" | "tags" | "starters" | "iconUrl">>;

/** The form fields that describe a server in its listing. `readListingFields` reads their values. */
export function ListingFields({ initial }: { initial: ListingText }): ReactNode {
  const categories = useCategories();
  const categoryList = useId();
  return (
    <div className="grid gap-4 sm:grid-cols-2">
      <Field label={t.name}>
        <Input name="name" defaultValue={initial.name} required={initial.name !== undefined} maxLength={100} />
      </Field>
      <Field label={t.category}>
        <Input name="category" defaultValue={initial.category ?? ""} maxLength={40} list={categoryList} />
        <datalist id={categoryList}>
          {categories.map(({ name }) => (
            <option key={name} value={name} />
          ))}
        </datalist>
      </Field>
      <Field label={t.description} className="sm:col-span-2">
        <Textarea name="description" defaultValue={initial.description} maxLength={2000} className="min-h-14" />
      </Field>
      <Field label={t.starters} hint={t.startersHint} className="sm:col-span-2">
        <Textarea name="starters" defaultValue={initial.starters?.join("\n")} className="min-h-14" />
      </Field>
      <Field label={t.tags} hint={t.tagsHint}>
        <Input name="tags" defaultValue={initial.tags?.join(", ")} />
      </Field>
      <Field label={t.iconUrl}>
        <Input name="iconUrl" type="url" defaultValue={initial.iconUrl ?? ""} placeholder="https://" />
      </Field>
    </div>
  );
}

function split(text: string, separator: string): string[] {
  return text.split(separator).flatMap((item) => item.trim() || []);
}

export function readListingFields(field: (name: string) => string): ServerChanges {
  return {
    name: field("name").trim() || undefined,
    description: field("description"),
    category: field("category").trim() || null,
    tags: split(field("tags"), ","),
    starters: split(field("starters"), "\n"),
    iconUrl: field("iconUrl").trim() || null,
  };
}
