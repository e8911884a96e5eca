import { type RefObject, useCallback, useLayoutEffect, useRef, useState } from "react";

const NEAR_END_PX = 24;

interface AutoScroll {
  /** The ref for the element that scrolls. That element must have one child, which holds the content. */
  scroller: RefObject<HTMLElement | null>;
  /** Whether auto-scrolling is paused, with the end of the content out of view. */
  paused: boolean;
  scrollToEnd: () => void;
}

/** Keeps the end of growing content in view, until the user scrolls up or expands something to read it. */
export function useAutoScroll(): AutoScroll {
  const scroller = useRef<HTMLElement>(null);
  const following = useRef(true);
  const [paused, setPaused] = useState(false);

  const scrollToEnd = useCallback(() => {
    following.current = true;
    scroller.current?.scrollTo({ top: scroller.current.scrollHeight });
  }, []);

  useLayoutEffect(() => {
    const element = scroller.current;
    if (!element?.firstElementChild) return;
    const atEnd = (): boolean => element.scrollHeight - element.scrollTop - element.clientHeight < NEAR_END_PX;
    let lastTop = element.scrollTop;

    const onScroll = (): void => {
      // Growth also moves the end out of sight, but only the user moves the view up.
      if (atEnd()) following.current = true;
      else if (element.scrollTop < lastTop) following.current = false;
      lastTop = element.scrollTop;
      setPaused(!following.current);
    };
    const onClick = ({ target }: Event): void => {
      if (target instanceof Element && target.closest("summary, [aria-expanded]")) following.current = false;
    };
    const resizeObserver = new ResizeObserver(() => {
      if (element.scrollTop < lastTop) onScroll();
      if (following.current || atEnd()) scrollToEnd();
      lastTop = element.scrollTop;
      setPaused(!following.current);
    });

    const listeners = new AbortController();
    element.addEventListener("scroll", onScroll, { signal: listeners.signal });
    element.addEventListener("click", onClick, { signal: listeners.signal });
    resizeObserver.observe(element);
    resizeObserver.observe(element.firstElementChild);
    return () => {
      listeners.abort();
      resizeObserver.disconnect();
    };
  }, [scrollToEnd]);

  return { scroller, paused, scrollToEnd };
}
