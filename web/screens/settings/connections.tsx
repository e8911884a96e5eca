import { useMutation } from "@tanstack/react-query";
import { Blocks, CircleCheck, CircleOff, KeyRound, RefreshCw } from "lucide-react";
import { type ReactNode, startTransition, useOptimistic, useState } from "react";
import { Link } from "wouter";
import type { Page } from "../../../workers/contract/common.ts";
import type { Binding, BindingChanges, CheckedBinding } from "../../../workers/contract/toolbox.ts";
import { changing } from "../../api/changes.ts";
import { api } from "../../api/client.ts";
import { changeBinding, removeBinding, useToolbox } from "../../api/toolbox.ts";
import { listingPath } from "../../app/places.ts";
import { ConnectDialog } from "../../servers/connect.tsx";
import { ServerIcon } from "../../servers/icon.tsx";
import { t as servers } from "../../servers/messages.ts";
import { AskButton } from "../../ui/ask-button.tsx";
import { Button, buttonClass } from "../../ui/button.tsx";
import { Disclosure } from "../../ui/disclosure.tsx";
import { Checkbox } from "../../ui/field.tsx";
import { Badge, ErrorNotice } from "../../ui/notice.tsx";
import { Section } from "../../ui/page.tsx";
import { Row, Rows } from "../../ui/rows.tsx";
import { Empty, Loaded } from "../../ui/states.tsx";
import { toastError } from "../../ui/toast.tsx";
import { connections as t } from "./messages.ts";
import { Permissions, withChanges } from "./permissions.tsx";

export function Connections(): ReactNode {
  const toolbox = useToolbox();
  const check = useMutation({
    mutationFn: () => changing(api.post<Page<CheckedBinding>>("/toolbox/refresh"), "/toolbox", "/servers"),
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
      <ErrorNotice error={check.error} />
      <p role="status" className="sr-only">
        {check.data && t.checked(check.data.items.filter(({ online }) => online).length, check.data.items.length)}
      </p>
      <Loaded query={toolbox}>
        {(bindings) => (
          <Rows items={bindings} empty={<Empty icon={Blocks} title={t.empty} action={toMarket} />}>
            {(binding) =>
              binding.unavailable ? (
                <GoneRow key={binding.server} binding={binding} reason={servers.gone[binding.unavailable.reason]} />
              ) : (
                <ConnectionRow
                  key={binding.server}
                  stored={binding}
                  checked={check.data?.items.find(({ server }) => server === binding.server)}
                  onCredentials={check.reset}
                />
              )
            }
          </Rows>
        )}
      </Loaded>
    </Section>
  );
}

function GoneRow({ binding, reason }: { binding: Binding; reason: string }): ReactNode {
  const title = (
    <>
      {binding.name}
      <Badge tone="warn" icon={CircleOff}>
        {t.unavailable}
      </Badge>
    </>
  );
  return (
    <Row icon={<ServerIcon server={binding} />} title={title} facts={[reason]} actions={<Remove {...binding} />} />
  );
}

interface ConnectionRowProps {
  stored: Binding;
  checked: CheckedBinding | undefined;
  /** The credentials may have changed, so the last check no longer holds. */
  onCredentials: () => void;
}

function ConnectionRow({ stored, checked, onCredentials }: ConnectionRowProps): ReactNode {
  const [binding, expect] = useOptimistic(stored, withChanges);
  const [connecting, setConnecting] = useState(false);
  const { server, name, auth, authType } = binding;

  function change(changes: BindingChanges): void {
    startTransition(async () => {
      expect(changes);
      await changeBinding(server, changes).catch(toastError);
    });
  }

  function closeDialog(): void {
    setConnecting(false);
    onCredentials();
  }

  const title = (
    <>
      <Link href={listingPath(server)} className="hover:underline">
        {name}
      </Link>
      <State binding={binding} checked={checked} />
    </>
  );
  const actions = (
    <>
      {auth === "required" && (
        <Button size="small" icon={KeyRound} aria-label={servers.connectTo(name)} onClick={() => setConnecting(true)}>
          {servers.connect}
        </Button>
      )}
      <Checkbox
        label={t.enabled}
        aria-label={`${t.enabled}: ${name}`}
        checked={binding.enabled}
        onChange={({ target }) => change({ enabled: target.checked })}
      />
    </>
  );
  const rules = Object.keys(binding.tools).length;
  const facts = [servers.tools(binding.toolCount), t.approvals[binding.approval], rules > 0 && t.rules(rules)];
  return (
    <Row icon={<ServerIcon server={binding} />} title={title} facts={facts} actions={actions}>
      {auth === "ready" && <ErrorNotice error={checked?.problem} />}
      <Disclosure summary={t.manage}>
        <Permissions binding={binding} onChange={change} />
        <div className="flex flex-wrap gap-2">
          {authType !== "none" && auth === "ready" && (
            <>
              <Button size="small" onClick={() => setConnecting(true)}>
                {authType === "header" ? t.replaceKey : t.signInAgain}
              </Button>
              <AskButton
                size="small"
                danger
                label={t.disconnect}
                title={t.disconnectTitle(name)}
                description={t.disconnectHint}
                action={() => changing(api.delete(`/toolbox/${server}/credentials`), "/toolbox")}
              />
            </>
          )}
          <Remove {...binding} />
        </div>
      </Disclosure>
      {connecting && <ConnectDialog to={binding} onClose={closeDialog} />}
    </Row>
  );
}

function State({ binding, checked }: { binding: Binding; checked: CheckedBinding | undefined }): ReactNode {
  return (
    <>
      {binding.authType !== "none" &&
        (binding.auth === "ready" ? (
          <Badge icon={KeyRound}>{t.connected}</Badge>
        ) : (
          <Badge tone="warn">{t.notConnected}</Badge>
        ))}
      {checked && (
        <Badge tone={checked.online ? "good" : "bad"} icon={checked.online ? CircleCheck : CircleOff}>
          {checked.online ? servers.online : servers.offline}
        </Badge>
      )}
    </>
  );
}

function Remove({ server, name }: Binding): ReactNode {
  return (
    <AskButton
      size="small"
      danger
      label={t.remove}
      title={t.removeTitle(name)}
      description={t.removeHint}
      action={() => removeBinding(server)}
    />
  );
}
