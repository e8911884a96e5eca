import { type ReactNode, useState } from "react";
import { useLocation } from "wouter";
import { maskUrl } from "../../../workers/contract/credentials/url-keys.ts";
import type { CatalogEntry } from "../../../workers/contract/market/catalog.ts";
import { descriptionFrom } from "../../../workers/contract/market/description.ts";
import type { Inspection, PinnedProtocol } from "../../../workers/contract/market/inspections.ts";
import type { Server, ServerRegistration } from "../../../workers/contract/market/servers.ts";
import { invalidate, queryClient } from "../../api/cache.ts";
import { callApi } from "../../api/client.ts";
import { listingPath } from "../../app/paths.ts";
import { countParts } from "../../servers/facts.tsx";
import { AuthFields, type AuthValues, readAuth } from "../../servers/fields/auth.tsx";
import { ListingFields, readListingFields } from "../../servers/fields/listing.tsx";
import { t as fields } from "../../servers/fields/messages.ts";
import { Findings } from "../../servers/findings.tsx";
import { ServerIcon } from "../../servers/icon.tsx";
import { t as servers } from "../../servers/messages.ts";
import { OwnerField } from "../../teams/owner-fields.tsx";
import { SchemaParameters, ToolTitle } from "../../tools/definition.tsx";
import { Button } from "../../ui/button.tsx";
import { useDraft } from "../../ui/forms/draft.ts";
import { Field, Form, Input } from "../../ui/forms/field.tsx";
import { DiscardButton } from "../../ui/forms/form-footer.tsx";
import { useSubmit } from "../../ui/forms/submit.ts";
import { Disclosure } from "../../ui/layout/disclosure.tsx";
import { Section } from "../../ui/layout/page.tsx";
import { ErrorNotice } from "../../ui/status/notice.tsx";
import { t } from "./messages.ts";

export function requiresCredentials({ problem }: Inspection): boolean {
  return problem?.code === "auth_required" || problem?.code === "auth_rejected";
}

/** Returns the listing fields that the registry would detect, so that the user can edit them before registering. */
function detectListingFields(
  { url, serverInfo, instructions }: Inspection,
  entry?: CatalogEntry,
): Pick<Server, "name" | "description" | "iconUrl"> {
  const description = entry?.description || serverInfo?.description || descriptionFrom(instructions);
  return {
    name: (entry?.title || serverInfo?.title || serverInfo?.name || URL.parse(url)?.host || "").slice(0, 100),
    description: description.slice(0, 2000),
    iconUrl: serverInfo?.icons?.find(({ src }) => src.startsWith("https://"))?.src ?? null,
  };
}

interface DraftFormProps {
  inspection: Inspection;
  /** The entry of the catalog that the registration started from. */
  entry: CatalogEntry | undefined;
  /** The URL in the field. It is the one to register, since the inspection's has had its key taken out. */
  url: string;
  pinnedProtocol: PinnedProtocol;
  /** Whether that URL is still the inspected one. If it is not, what the inspection found is not shown. */
  isInspected: boolean;
  onTryKey: (values: AuthValues) => void;
  onRegistered: () => void;
}

export function DraftForm({
  inspection,
  entry,
  url,
  pinnedProtocol,
  isInspected,
  onTryKey,
  onRegistered,
}: DraftFormProps): ReactNode {
  const { ok, auth, alternativeAuth, findings, serverInfo, protocolVersion } = inspection;
  const listing = isInspected ? detectListingFields(inspection, entry) : undefined;
  const heading = listing ?? { name: t.notInspected, iconUrl: null };
  const draft = useDraft(entry ? `register.listing.${entry.id}` : "register.listing");
  const slug = draft.edits.get("slug");
  const [, navigate] = useLocation();
  const register = useSubmit({
    draft,
    async mutationFn(body: ServerRegistration) {
      const server = await callApi("POST /servers", { body });
      await invalidate("/servers", "/toolbox", "/teams");
      queryClient.setQueryData(["/servers", server.slug], server);
      onRegistered();
      return server;
    },
  });

  function submit(field: (name: string) => string): void {
    // Without an inspection, the registry detects the fields that the user has not filled in.
    const described = isInspected ? readListingFields(field) : draft.onlyChanged(readListingFields(field));
    register.mutate(
      {
        ...described,
        ...readAuth(field),
        url,
        slug,
        pinnedProtocol,
        team: field("team") || undefined,
        catalogId: entry?.id,
      },
      { onSuccess: (server) => navigate(listingPath(server.slug)) },
    );
  }

  const slugField = (
    <Field label={t.slug} hint={t.slugHint}>
      <Input
        name="slug"
        placeholder={t.automatic}
        pattern="[a-z0-9\-]{2,24}"
        autoCapitalize="none"
        className="font-mono placeholder:font-sans"
      />
    </Field>
  );
  const authentication = (
    <Section title={fields.authentication}>
      <AuthFields
        initial={entry && entry.auth.type !== "none" ? entry.auth : auth}
        url={url}
        mayUseOAuth={alternativeAuth?.type === "oauth"}
        slug={slug || t.slugFirst}
        onTryKey={onTryKey}
      />
    </Section>
  );
  // If the server requires credentials, the authentication fields come first. So does the slug, because the OAuth
  // redirect URI contains it.
  const [authFirst] = useState(!ok);
  return (
    <Form draft={draft} className="grid gap-8" onSubmit={submit}>
      <div className="sticky top-0 z-1 -my-3 grid gap-3 bg-canvas py-3">
        <div className="flex items-center gap-3">
          <ServerIcon server={heading} />
          <div className="flex-1">
            <p className="truncate font-semibold">{heading.name}</p>
            <p className="truncate text-xs text-muted">
              {ok && isInspected
                ? [serverInfo?.version, `MCP ${protocolVersion}`].filter(Boolean).join(" · ")
                : maskUrl({ url })}
            </p>
          </div>
          <Button type="submit" variant="primary" busy={register.isPending}>
            {ok ? t.register : t.registerAndConnect}
          </Button>
        </div>
        <ErrorNotice error={register.error} />
      </div>
      {authFirst && slugField}
      {authFirst && authentication}
      {ok && isInspected && <FoundTools {...inspection} />}
      {isInspected && findings.length > 0 && (
        <Section title={t.findings(findings.length)} description={t.findingsHint}>
          <Findings findings={findings} />
        </Section>
      )}
      <Section title={t.listing} description={ok && isInspected ? `${t.filledIn} ${t.listingHint}` : t.listingHint}>
        <OwnerField />
        {!authFirst && slugField}
        <ListingFields initial={listing ?? {}} />
      </Section>
      {!authFirst && authentication}
      <div className="empty:hidden">
        <DiscardButton draft={draft} />
      </div>
    </Form>
  );
}

function FoundTools({ tools, ...parts }: Inspection): ReactNode {
  return (
    <Section title={servers.tools(tools.length)} description={countParts(parts).join(" · ")}>
      <ul className="card max-h-80 divide-y overflow-y-auto empty:hidden">
        {tools.map((tool, index) => (
          <li key={index} className="px-2 py-1.5">
            <Disclosure
              summary={
                <>
                  <span className="max-w-full shrink-0 text-[13px] text-ink">
                    <ToolTitle tool={tool} />
                  </span>
                  <span className="ml-2 truncate font-normal">{tool.description?.slice(0, 200)}</span>
                </>
              }
            >
              <div className="grid gap-2 px-5 pb-2">
                <p className="whitespace-pre-wrap">{tool.description}</p>
                <SchemaParameters schema={tool.inputSchema} />
              </div>
            </Disclosure>
          </li>
        ))}
      </ul>
    </Section>
  );
}
