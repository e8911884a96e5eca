import type { ReactNode } from "react";
import { Notice } from "../status/notice.tsx";
import { CopyLine } from "./copy.tsx";

/** Shows a secret that was just created, and that Madang cannot show again. */
export function OneTimeSecret({ secret, children }: { secret: string; children: ReactNode }): ReactNode {
  return (
    <Notice tone="good">
      <p className="mb-1.5">{children}</p>
      <div className="*:bg-surface">
        <CopyLine text={secret} />
      </div>
    </Notice>
  );
}
