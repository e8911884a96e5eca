import { type ReactNode, useEffect, useLayoutEffect, useRef } from "react";
import { Link } from "wouter";
import { classNames } from "../class-names.ts";

export function useTitle(title: string): void {
  useEffect(() => {
    document.title = `${title} · Madang`;
  }, [title]);
}

const WIDTHS = { narrow: "max-w-sm sm:pt-20", medium: "max-w-3xl", wide: "max-w-6xl" };

interface SectionProps {
  title: string;
  description?: ReactNode;
  actions?: ReactNode;
  children: ReactNode;
}

interface PageLayoutProps extends SectionProps {
  width?: keyof typeof WIDTHS;
  icon?: ReactNode;
}

export function PageLayout({
  title,
  description,
  actions,
  icon,
  width = "wide",
  children,
}: PageLayoutProps): ReactNode {
  useTitle(title);
  return (
    <div
      className={classNames("mx-auto grid w-full content-start gap-6 px-4 pt-6 pb-16 sm:px-6 sm:pt-8", WIDTHS[width])}
    >
      <header className="flex flex-wrap items-start gap-x-6 gap-y-3">
        <div className="flex flex-1 basis-72 gap-3">
          {icon}
          <div className="grid flex-1 gap-1">
            <h1 className="text-xl font-semibold tracking-tight">{title}</h1>
            {description && <div className="text-muted">{description}</div>}
          </div>
        </div>
        {actions && <div className="flex flex-wrap items-center gap-2 empty:hidden">{actions}</div>}
      </header>
      {children}
    </div>
  );
}

export function Section({ title, description, actions, children }: SectionProps): ReactNode {
  return (
    <section className="grid content-start gap-3">
      <header className="flex flex-wrap items-center gap-x-4 gap-y-2">
        <div className="flex-1 basis-48">
          <h2 className="font-semibold">{title}</h2>
          {description && <p className="mt-0.5 text-muted">{description}</p>}
        </div>
        {actions}
      </header>
      {children}
    </section>
  );
}

interface TabsProps {
  label: string;
  tabs: { href: string; label: ReactNode; current: boolean }[];
}

/** Tabs are links, so that each one has a URL and survives a reload. */
export function Tabs({ label, tabs }: TabsProps): ReactNode {
  const currentTab = useRef<HTMLAnchorElement>(null);
  // The current tab is scrolled into view. On a phone it can be off screen, or be pushed off by tabs that load later.
  useLayoutEffect(() => {
    const tab = currentTab.current;
    const strip = tab?.parentElement;
    if (strip) strip.scrollLeft = tab.offsetLeft + (tab.offsetWidth - strip.offsetWidth) / 2;
  }, [tabs.length, tabs.find(({ current }) => current)?.href]);
  return (
    <nav aria-label={label} className="relative flex gap-1 overflow-x-auto shadow-[inset_0_-1px_var(--color-line)]">
      {tabs.map((tab) => (
        <Link
          key={tab.href}
          ref={tab.current ? currentTab : undefined}
          href={tab.href}
          aria-current={tab.current ? "page" : undefined}
          className={classNames(
            "flex h-9 shrink-0 items-center gap-1.5 border-b-2 px-2.5 font-medium -outline-offset-2",
            tab.current ? "border-accent" : "border-transparent text-muted hover:text-ink",
          )}
        >
          {tab.label}
        </Link>
      ))}
    </nav>
  );
}
