import { Check, CircleOff, KeyRound, type LucideIcon, Minus, Plus, Wrench } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Link } from "wouter";
import type { Binding, CheckedBinding } from "../../../../workers/contract/toolboxes/toolbox.ts";
import { useEditableBinding, useToolbox } from "../../../api/bindings.ts";
import { chooseToolbox, useMayChangeToolbox, useToolboxId } from "../../../api/toolboxes.ts";
import { listingPath } from "../../../app/paths.ts";
import { useErrorText } from "../../../i18n/errors.ts";
import { serverNameOf } from "../../../servers/built-in-text.ts";
import { ConnectDialog } from "../../../servers/connect.tsx";
import { connectionStateOf } from "../../../servers/connection-state.tsx";
import { t as servers } from "../../../servers/messages.ts";
import { ToolboxPicker } from "../../../toolboxes/toolbox-picker.tsx";
import { classNames } from "../../../ui/class-names.ts";
import { t } from "../messages.ts";
import type { ChatControls } from "../use-chat.ts";
import { usePreparation, useToolboxRefresh } from "./while-typing.ts";

const CHIP_CLASS =
  "flex h-6 max-w-52 shrink-0 items-center gap-1 rounded-full border px-2 text-xs -outline-offset-2 [&>svg]:size-3";
const GHOST_CHIP_CLASS = classNames(CHIP_CLASS, "border-transparent text-muted hover:bg-sunken hover:text-ink");

export function ServerChips({ chat, draftText }: { chat: ChatControls; draftText: string }): ReactNode {
  const { servers: named } = chat;
  const toolboxId = useToolboxId();
  const toolbox = useToolbox().data ?? [];
  const checks = useToolboxRefresh(toolbox.length > 0 ? draftText : "");
  usePreparation(chat, (named ?? toolbox).length > 0 ? draftText : "");
  const bindings = toolbox.filter(({ server }) => named?.includes(server) ?? true);
  const unbound = named?.filter((slug) => !toolbox.some(({ server }) => server === slug));
  return (
    <fieldset aria-label={t.servers} className="relative flex max-h-24 gap-1.5 overflow-x-auto sm:flex-wrap">
      <ToolboxPicker size="small" onChange={chat.chooseToolbox} />
      {bindings.map((binding) => (
        <ServerChip
          key={`${toolboxId} ${binding.server}`}
          binding={binding}
          check={checks.find(({ server }) => server === binding.server)}
          named={named !== null}
        />
      ))}
      {unbound?.map((slug) => (
        <Link key={slug} href={listingPath(slug)} className={classNames(CHIP_CLASS, "bg-surface")}>
          <Wrench />
          {slug}
        </Link>
      ))}
      {named ? (
        <button type="button" onClick={chat.chooseAllServers} className={GHOST_CHIP_CLASS}>
          {t.useToolbox}
        </button>
      ) : (
        <Link href="/" onClick={() => chooseToolbox(toolboxId)} className={GHOST_CHIP_CLASS}>
          <Plus />
          {t.addServers}
        </Link>
      )}
    </fieldset>
  );
}

interface ChipProps {
  binding: Binding;
  check: CheckedBinding | undefined;
  /** Whether the dialogue names this server. If so, it is used even when it is disabled in the toolbox. */
  named: boolean;
}

interface ChipState {
  icon: LucideIcon;
  look: string;
  note?: keyof typeof t.chip;
  title?: string;
}

function getChipState({ binding, check, named }: ChipProps): ChipState {
  const bad = { icon: CircleOff, look: "border-bad/40 bg-bad-soft text-bad" };
  if (binding.unavailable) return { ...bad, note: "gone", title: servers.gone[binding.unavailable.reason] };
  if (!binding.enabled && !named) return { icon: Minus, look: "border-dashed border-edge text-muted", note: "off" };
  const state = connectionStateOf(binding);
  if (state === "refused") return { ...bad, icon: KeyRound, note: "refused" };
  if (state === "required") {
    return { icon: KeyRound, look: "border-warn/40 bg-warn-soft text-warn", note: "connect" };
  }
  if (check?.problem && !check.online) return { ...bad, note: "offline" };
  if (state === "untried" || state === "unconfirmed") {
    return { icon: KeyRound, look: "bg-surface hover:bg-sunken", title: servers.connection[state] };
  }
  return { icon: Check, look: "bg-surface hover:bg-sunken [&>svg]:text-good", title: servers.tools(binding.toolCount) };
}

function ServerChip(props: ChipProps): ReactNode {
  const { named } = props;
  const toolboxId = useToolboxId();
  const mayChange = useMayChangeToolbox();
  const [binding, change] = useEditableBinding(props.binding);
  const [connecting, setConnecting] = useState(false);
  const { icon: Icon, look, note, title } = getChipState({ ...props, binding });
  const problem = useErrorText(note === "offline" ? props.check?.problem : undefined);
  const shared = {
    title: problem ? `${problem.message} ${problem.hint}` : title,
    className: classNames(CHIP_CLASS, look),
  };
  const label = (
    <>
      <Icon />
      <span className="truncate">{serverNameOf(binding.server, binding.name)}</span>
      {note && <span className="shrink-0">· {t.chip[note]}</span>}
    </>
  );
  if (note === "connect" || note === "refused" || connecting) {
    return (
      <>
        <button type="button" onClick={() => setConnecting(true)} {...shared}>
          {label}
        </button>
        {connecting && <ConnectDialog to={binding} onClose={() => setConnecting(false)} />}
      </>
    );
  }
  if (named || binding.unavailable || !mayChange) {
    return (
      <Link
        href={binding.unavailable ? "/settings" : listingPath(binding.server)}
        onClick={() => chooseToolbox(toolboxId)}
        {...shared}
      >
        {label}
      </Link>
    );
  }
  return (
    <button
      type="button"
      aria-pressed={binding.enabled}
      onClick={() => change({ enabled: !binding.enabled })}
      {...shared}
    >
      {label}
    </button>
  );
}
