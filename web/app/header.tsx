import { useQuery } from "@tanstack/react-query";
import { Bell, Braces, History, Languages, LogOut, Plus, Settings, ShieldQuestionMark } from "lucide-react";
import { lazy, type ReactNode, Suspense, useEffect, useRef, useState } from "react";
import { Link, useLocation } from "wouter";
import type { User } from "../../workers/contract/accounts.ts";
import { useWaitingApprovalCount } from "../api/approvals.ts";
import { callApi, callSignIn } from "../api/client.ts";
import { resetAfterSignOut, useLoadedInstance } from "../api/session.ts";
import { switchLocale } from "../i18n/locale.ts";
import { Button, buttonClass } from "../ui/button.tsx";
import { useSubmit } from "../ui/forms/submit.ts";
import { toastError } from "../ui/overlays/toast.tsx";
import { Loading } from "../ui/status/states.tsx";
import { t } from "./messages.ts";
import { signInPath } from "./paths.ts";

const NotificationList = lazy(() => import("../notifications/notification-list.tsx"));

export function AppHeader(): ReactNode {
  const { user, hasTeams, mayRegister } = useLoadedInstance() ?? {};
  const [path] = useLocation();
  return (
    <header className="flex min-h-12 shrink-0 items-center gap-2 border-b bg-surface px-3 py-1 sm:gap-4 sm:px-4">
      <Link href="/" className="flex shrink-0 items-center gap-2 rounded font-semibold tracking-tight">
        <img src="/favicon.svg" alt="" className="size-6" />
        <span className="max-sm:sr-only">Madang</span>
      </Link>
      <nav aria-label={t.navigation} className="flex flex-1 flex-wrap gap-0.5">
        <NavLink href="/">{t.market}</NavLink>
        <NavLink href="/chat">{t.chat}</NavLink>
        {user && <NavLink href="/mine">{t.mine}</NavLink>}
        {hasTeams && <NavLink href="/teams">{t.teams}</NavLink>}
        {user && user.role !== "user" && <NavLink href="/reviews">{t.review}</NavLink>}
      </nav>
      {user && (
        <>
          <WaitingApprovals />
          <Notifications />
          {mayRegister && (
            <Link href="/register" className={`${buttonClass({ size: "small" })} max-md:hidden`}>
              <Plus />
              {t.register}
            </Link>
          )}
          <AccountMenu user={user} />
        </>
      )}
      {user === null && (
        <>
          <Button variant="ghost" size="small" icon={Languages} onClick={switchLocale}>
            {t.otherLanguage}
          </Button>
          {!/^\/(sign-|setup)/.test(path) && (
            <Link href={signInPath()} className={buttonClass({ variant: "primary", size: "small" })}>
              {t.signIn}
            </Link>
          )}
        </>
      )}
    </header>
  );
}

function NavLink({ href, children }: { href: string; children: ReactNode }): ReactNode {
  const [path] = useLocation();
  const current = path === href || path.startsWith(`${href}/`);
  return (
    <Link
      href={href}
      aria-current={current ? "page" : undefined}
      className="flex h-7 shrink-0 items-center rounded-md px-1.5 sm:px-2.5 font-medium text-muted -outline-offset-2 hover:text-ink aria-[current]:bg-sunken aria-[current]:text-ink"
    >
      {children}
    </Link>
  );
}

function WaitingApprovals(): ReactNode {
  const count = useWaitingApprovalCount();
  if (count === 0) return null;
  return (
    <Link
      href="/approvals"
      aria-label={t.waitingApprovals(count)}
      title={t.waitingApprovals(count)}
      className="flex h-7 shrink-0 items-center gap-1 rounded-md bg-warn-soft px-2 font-medium text-warn"
    >
      <ShieldQuestionMark />
      {count}
    </Link>
  );
}

const NOTIFICATIONS_ID = "notifications";
const NOTIFICATIONS_POLL_MS = 30_000;

function Notifications(): ReactNode {
  const { data: page } = useQuery({
    queryKey: ["/notifications"],
    queryFn: () => callApi("GET /notifications"),
    refetchInterval: NOTIFICATIONS_POLL_MS,
  });
  const popup = useRef<HTMLDivElement>(null);
  const [isOpen, setOpen] = useState(false);
  if (!page?.items.length) return null;
  return (
    <>
      <button
        type="button"
        aria-label={t.notifications(page.unread)}
        title={t.notifications(page.unread)}
        popoverTarget={NOTIFICATIONS_ID}
        className={buttonClass({ variant: "ghost", size: "small" })}
      >
        <Bell />
        {page.unread > 0 && <span className="text-accent tabular-nums">{page.unread}</span>}
      </button>
      <div
        ref={popup}
        id={NOTIFICATIONS_ID}
        popover="auto"
        onToggle={({ newState }) => setOpen(newState === "open")}
        className="popup top-11 right-3 left-auto w-80 max-w-[calc(100vw-1.5rem)] text-ink"
      >
        <Suspense fallback={<Loading />}>
          {isOpen && <NotificationList page={page} onFollow={() => popup.current?.hidePopover()} />}
        </Suspense>
      </div>
    </>
  );
}

const ACCOUNT_MENU_ID = "account-menu";

const MENU_ITEM_CLASS =
  "flex h-8 w-full items-center gap-2 rounded px-2 -outline-offset-2 hover:bg-sunken [&>svg]:text-muted";

/** This menu uses the native popover instead of `Menu`, whose positioning code would be a third of the first load. */
function AccountMenu({ user }: { user: User }): ReactNode {
  const signOut = useSubmit({
    mutationFn: () => callSignIn("POST /sign-out"),
    onSuccess: resetAfterSignOut,
    onError: toastError,
  });
  const menu = useRef<HTMLDivElement>(null);
  const [path] = useLocation();
  // The menu closes when one of its links has been followed.
  useEffect(() => menu.current?.hidePopover(), [path]);
  return (
    <>
      <button
        type="button"
        aria-label={t.account}
        popoverTarget={ACCOUNT_MENU_ID}
        className="size-7 shrink-0 rounded-full bg-accent-soft text-xs font-semibold text-accent uppercase"
      >
        {[...user.name][0]}
      </button>
      <div ref={menu} id={ACCOUNT_MENU_ID} popover="auto" className="popup top-11 right-3 left-auto w-56 p-1 text-ink">
        <div className="-mx-1 mb-1 border-b px-3 pt-1.5 pb-2">
          <p className="truncate font-medium">{user.name}</p>
          <p className="truncate text-xs text-muted">{user.email}</p>
        </div>
        <Link href="/settings" className={MENU_ITEM_CLASS}>
          <Settings />
          {t.settings}
        </Link>
        <Link href="/activity" className={MENU_ITEM_CLASS}>
          <History />
          {t.activity}
        </Link>
        <Link href="/reference" className={MENU_ITEM_CLASS}>
          <Braces />
          {t.reference}
        </Link>
        <button type="button" className={MENU_ITEM_CLASS} onClick={switchLocale}>
          <Languages />
          {t.otherLanguage}
        </button>
        <button type="button" className={MENU_ITEM_CLASS} onClick={() => signOut.mutate()}>
          <LogOut />
          {t.signOut}
        </button>
      </div>
    </>
  );
}
