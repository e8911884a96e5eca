import { useQueries } from "@tanstack/react-query";
import { MessagesSquare } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "wouter";
import { useToolbox } from "../../api/bindings.ts";
import { serverQuery } from "../../api/servers.ts";
import { chooseToolbox } from "../../api/toolboxes.ts";
import { isInUserLanguage, serverNameOf, startersOf } from "../../servers/built-in-text.ts";
import { buttonClass } from "../../ui/button.tsx";
import { useSubmit } from "../../ui/forms/submit.ts";
import { toastError } from "../../ui/overlays/toast.tsx";
import { ErrorNotice } from "../../ui/status/notice.tsx";
import { EmptyState } from "../../ui/status/states.tsx";
import { t } from "./messages.ts";
import type { ChatControls } from "./use-chat.ts";

const MAX_STARTERS = 4;

/** The view of an empty dialogue, with starter prompts from its first few servers. */
export function Welcome({ chat }: { chat: ChatControls }): ReactNode {
  const toolbox = useToolbox().data;
  const usable = toolbox?.filter(({ enabled, unavailable }) => enabled && !unavailable).map(({ server }) => server);
  const slugs = (chat.servers ?? usable)?.slice(0, MAX_STARTERS);
  const servers = useQueries({ queries: (slugs ?? []).map(serverQuery) });
  const start = useSubmit({ mutationFn: (text: string) => chat.send({ text }), onError: toastError });

  const starters = servers.flatMap(({ data }) => {
    const sorted = (data ? startersOf(data) : []).sort(
      (a, b) => Number(isInUserLanguage(b)) - Number(isInUserLanguage(a)),
    );
    return sorted
      .slice(0, MAX_STARTERS / servers.length)
      .map((text) => ({ text, name: data && serverNameOf(data.slug, data.name) }));
  });
  const toMarket = slugs?.length === 0 && (
    <Link href="/" onClick={() => chat.toolbox && chooseToolbox(chat.toolbox)} className={buttonClass()}>
      {t.toMarket}
    </Link>
  );
  return (
    <div className="mx-auto grid w-full max-w-xl">
      <EmptyState icon={MessagesSquare} title={t.welcome} action={toMarket}>
        {toMarket ? t.emptyToolbox : t.welcomeHint}
      </EmptyState>
      <ErrorNotice error={servers.find(({ error }) => error)?.error} />
      <ul className="-mt-4 grid gap-2 empty:hidden sm:grid-cols-2">
        {starters.map(({ text, name }) => (
          <li key={`${name} ${text}`} className="grid">
            <button
              type="button"
              disabled={start.isPending}
              onClick={() => start.mutate(text)}
              className="card grid content-start gap-0.5 px-3 py-2 text-left hover:border-edge"
            >
              <span className="line-clamp-2">{text}</span> <span className="truncate text-xs text-muted">{name}</span>
            </button>
          </li>
        ))}
      </ul>
    </div>
  );
}
