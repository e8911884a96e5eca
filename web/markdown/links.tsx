import { Image } from "lucide-react";
import { type ReactNode, useState } from "react";
import { localize } from "../i18n/locale.ts";
import { Button } from "../ui/button.tsx";

const loadImageLabel = localize(
  (host: string) => `Load image from ${host}`,
  (host) => `${host}의 이미지 불러오기`,
);

/** Parses an untrusted URL. Returns null unless it is absolute and its scheme cannot run script. */
export function parseSafeUrl(href: string | undefined): URL | null {
  const url = URL.parse(href ?? "");
  return url && ["https:", "http:", "mailto:"].includes(url.protocol) ? url : null;
}

interface ExternalLinkProps {
  href: string;
  className?: string;
  children: ReactNode;
}

/** A link to an untrusted URL. If the URL is not safe, only the link's text is rendered. */
export function ExternalLink({ href, className = "link", children }: ExternalLinkProps): ReactNode {
  const url = parseSafeUrl(href);
  if (!url) return <span>{children}</span>;
  return (
    <a href={url.href} title={url.href} target="_blank" rel="noreferrer nofollow" className={className}>
      {children}
    </a>
  );
}

/**
 * An image from an untrusted URL. Loading it sends whatever the URL contains to its host, so the user is shown the host
 * and decides.
 */
export function RemoteImage({ src, alt }: { src: string; alt: string }): ReactNode {
  const [allowedSrc, setAllowedSrc] = useState<string>();
  const url = parseSafeUrl(src);
  if (/^data:image\//.test(src) || allowedSrc === src) {
    return <img src={src} alt={alt} referrerPolicy="no-referrer" className="max-h-80 max-w-full rounded-md border" />;
  }
  if (url?.protocol !== "https:") return <ExternalLink href={src}>{alt || src}</ExternalLink>;
  return (
    <Button
      size="small"
      icon={Image}
      title={url.href}
      onClick={(event) => {
        // The image may be inside a link, which this click must not follow.
        event.preventDefault();
        setAllowedSrc(src);
      }}
    >
      <span className="truncate">{loadImageLabel(url.host)}</span>
    </Button>
  );
}
