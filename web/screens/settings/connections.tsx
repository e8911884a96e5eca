import { Blocks, CircleCheck, CircleOff, KeyRound, RefreshCw } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Link } from "wouter";
import type { Binding, CheckedBinding } from "../../../workers/contract/toolboxes/toolbox.ts";
import { teamOfHandle } from "../../../workers/contract/toolboxes/toolbox-handles.ts";
import { removeToolboxItem, useEditableBinding, useToolbox } from "../../api/bindings.ts";
import { invalidateAfter } from "../../api/cache.ts";
import { callApi } from "../../api/client.ts";
import { useHasSeveralToolboxes, useMayChangeToolbox, useToolboxId } from "../../api/toolboxes.ts";
import { listingPath } from "../../app/paths.ts";
import { serverNameOf } from "../../servers/built-in-text.ts";
import { ConnectDialog } from "../../servers/connect.tsx";
import { ConnectionBadge, connectionStateOf, needsConnecting } from "../../servers/connection-state.tsx";
import { ServerIcon } from "../../servers/icon.tsx";
import { t as servers } from "../../servers/messages.ts";
import { Button, buttonClass } from "../../ui/button.tsx";
import { Checkbox } from "../../ui/forms/field.tsx";
import { useSubmit } from "../../ui/forms/submit.ts";
import { Disclosure } from "../../ui/layout/disclosure.tsx";
import { Section } from "../../ui/layout/page.tsx";
import { QueryList } from "../../ui/layout/query-list.tsx";
import { ListRow } from "../../ui/layout/rows.tsx";
import { ConfirmButton } from "../../ui/overlays/confirm-button.tsx";
import { Badge, ErrorNotice, Notice } from "../../ui/status/notice.tsx";
import { EmptyState } from "../../ui/status/states.tsx";
import { connections as t } from "./messages.ts";
import { Permissions } from "./permissions.tsx";
import { CredentialModeSwitch } from "./toolboxes/credential-mode.tsx";
import { teamCredentials } from "./toolboxes/messages.ts";
import { SecondToolboxHint, ToolboxBar } from "./toolboxes/toolbox-bar.tsx";

export function Connections(): ReactNode {
  const id = useToolboxId();
  return (
    <>
      <ToolboxBar />
      <ToolboxServers key={id} id={id} />
    </>
  );
}

function ToolboxServers({ id }: { id: string }): ReactNode {
  const toolbox = useToolbox();
  const check = useSubmit({
    mutationFn: () =>
      invalidateAfter(
        callApi("POST /toolboxes/{toolbox}/refresh", { params: { toolbox: id } }),
        "/toolbox",
        "/servers",
      ),
  });
  const checkAll = Boolean(toolbox.data?.length) && (
    <Button icon={RefreshCw} busy={check.isPending} onClick={() => check.mutate()}>
      {t.check}
    </Button>
  );
  const toMarket = (
    <Link href="/" className={buttonClass()}>
      {t.toMarket}
    </Link>
  );
  return (
    <Section title={t.title} description={t.description} actions={checkAll}>
      {!useMayChangeToolbox() && <Notice>{servers.ownersChange}</Notice>}
      <ErrorNotice error={check.error} />
      <p role="status" className="sr-only">
        {check.data && t.checked(check.data.items.filter(({ online }) => online).length, check.data.items.length)}
      </p>
      <QueryList query={toolbox} empty={<EmptyState icon={Blocks} title={t.empty} action={toMarket} />}>
        {(binding) =>
          binding.unavailable ? (
            <UnavailableRow key={binding.server} binding={binding} reason={servers.gone[binding.unavailable.reason]} />
          ) : (
            <ConnectionRow
              key={binding.server}
              stored={binding}
              checked={check.data?.items.find(({ server }) => server === binding.server)}
              onCredentialsChange={check.reset}
            />
          )
        }
      </QueryList>
      <SecondToolboxHint />
    </Section>
  );
}

function UnavailableRow({ binding, reason }: { binding: Binding; reason: string }): ReactNode {
  const title = (
    <>
      {serverNameOf(binding.server, binding.name)}
      <Badge tone="warn" icon={CircleOff}>
        {t.unavailable}
      </Badge>
    </>
  );
  return (
    <ListRow
      icon={<ServerIcon server={binding} />}
      title={title}
      facts={[reason]}
      actions={<RemoveButton {...binding} />}
    />
  );
}

interface ConnectionRowProps {
  stored: Binding;
  checked: CheckedBinding | undefined;
  /** Called when the credentials may have changed, which makes the last check obsolete. */
  onCredentialsChange: () => void;
}

function ConnectionRow({ stored, checked, onCredentialsChange }: ConnectionRowProps): ReactNode {
  const [binding, change] = useEditableBinding(stored);
  const [connecting, setConnecting] = useState(false);
  const { server, name, authType, verdict, credential, storedBy } = binding;
  const state = connectionStateOf(binding);
  const params = { toolbox: useToolboxId(), slug: server };
  const ownDisconnectHint = useHasSeveralToolboxes() ? t.disconnectEverywhereHint : t.disconnectHint;
  const mayChange = useMayChangeToolbox();
  const mayConnect = mayChange || credential === "own";
  const mayShare = teamOfHandle(params.toolbox) !== null && (authType !== "none" || credential === "shared");

  function closeDialog(): void {
    setConnecting(false);
    onCredentialsChange();
  }

  const title = (
    <>
      <Link href={listingPath(server)} className="hover:underline">
        {serverNameOf(server, name)}
      </Link>
      <ConnectionBadges binding={binding} checked={checked} />
    </>
  );
  const actions = (
    <>
      {mayConnect && needsConnecting(binding) && (
        <Button size="small" icon={KeyRound} aria-label={servers.connectTo(name)} onClick={() => setConnecting(true)}>
          {servers.connect}
        </Button>
      )}
      <Checkbox
        label={t.enabled}
        aria-label={`${t.enabled}: ${name}`}
        checked={binding.enabled}
        disabled={!mayChange}
        onChange={({ target }) => change({ enabled: target.checked })}
      />
    </>
  );
  const ruleCount = Object.keys(binding.tools).length;
  const facts = [
    servers.tools(binding.toolCount),
    t.approvals[binding.approval],
    ruleCount > 0 && t.rules(ruleCount),
    mayShare && teamCredentials.facts[credential],
    storedBy && teamCredentials.storedBy(storedBy.email),
  ];
  return (
    <ListRow icon={<ServerIcon server={binding} />} title={title} facts={facts} actions={actions}>
      {state !== "required" && <ErrorNotice error={checked?.problem ?? verdict?.problem} />}
      {!mayConnect && needsConnecting(binding) && <p className="text-xs text-muted">{servers.ownerConnects}</p>}
      {state === "unconfirmed" && <p className="text-xs text-muted">{servers.unconfirmedHint}</p>}
      <Disclosure summary={t.manage}>
        <fieldset disabled={!mayChange} className="grid gap-3">
          {mayShare && (
            <CredentialModeSwitch
              value={credential}
              onChange={(chosen) => {
                change({ credential: chosen });
                onCredentialsChange();
              }}
            />
          )}
          <Permissions binding={binding} onChange={change} />
        </fieldset>
        <div className="flex flex-wrap gap-2">
          {mayConnect && state === "open" && authType !== "none" && (
            <Button size="small" onClick={() => setConnecting(true)}>
              {servers.addKey}
            </Button>
          )}
          {mayConnect && verdict && (
            <>
              <Button size="small" onClick={() => setConnecting(true)}>
                {authType === "oauth" && !binding.takesClient ? t.signInAgain : t.replaceKey}
              </Button>
              <ConfirmButton
                size="small"
                danger
                label={t.disconnect}
                title={t.disconnectTitle(name)}
                description={credential === "shared" ? teamCredentials.disconnectHint : ownDisconnectHint}
                action={() =>
                  invalidateAfter(
                    callApi("DELETE /toolboxes/{toolbox}/servers/{slug}/credentials", { params }),
                    "/toolbox",
                  )
                }
              />
            </>
          )}
          <RemoveButton {...binding} />
        </div>
      </Disclosure>
      {connecting && <ConnectDialog to={binding} onClose={closeDialog} />}
    </ListRow>
  );
}

function ConnectionBadges({ binding, checked }: { binding: Binding; checked: CheckedBinding | undefined }): ReactNode {
  return (
    <>
      <ConnectionBadge binding={binding} />
      {checked && (
        <Badge tone={checked.online ? "good" : "bad"} icon={checked.online ? CircleCheck : CircleOff}>
          {checked.online ? servers.online : servers.offline}
        </Badge>
      )}
    </>
  );
}

function RemoveButton({ server, name }: Binding): ReactNode {
  const toolbox = useToolboxId();
  const ownHint = useHasSeveralToolboxes() ? t.removeFromOneHint : t.removeHint;
  if (!useMayChangeToolbox()) return null;
  return (
    <ConfirmButton
      size="small"
      danger
      label={t.remove}
      title={t.removeTitle(name)}
      description={teamOfHandle(toolbox) ? teamCredentials.removeHint : ownHint}
      action={() => removeToolboxItem(toolbox, server)}
    />
  );
}
