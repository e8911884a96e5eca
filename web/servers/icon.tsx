import { type ReactNode, useState } from "react";
import { classNames } from "../ui/class-names.ts";

const SIZES = { medium: "size-9 rounded-lg text-sm", large: "size-12 rounded-xl text-lg" };

interface ServerIconProps {
  server: { name: string; iconUrl: string | null };
  size?: keyof typeof SIZES;
}

/** The icon that the author chose, or else the name's first letter. */
export function ServerIcon({ server: { name, iconUrl }, size = "medium" }: ServerIconProps): ReactNode {
  const [failedUrl, setFailedUrl] = useState<string>();
  const frame = classNames("shrink-0 border bg-sunken", SIZES[size]);
  if (!iconUrl?.startsWith("https://") || iconUrl === failedUrl) {
    return (
      <span aria-hidden className={classNames(frame, "grid place-items-center font-semibold text-muted uppercase")}>
        {[...name][0]}
      </span>
    );
  }
  return (
    <img
      src={iconUrl}
      alt=""
      loading="lazy"
      referrerPolicy="no-referrer"
      onError={() => setFailedUrl(iconUrl)}
      className={classNames(frame, "object-contain")}
    />
  );
}
