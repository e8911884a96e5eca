import type { ReactNode } from "react";
import { invalidateAfter, MARKET_COLLECTIONS } from "../api/cache.ts";
import { callApi } from "../api/client.ts";
import { ConfirmButton } from "../ui/overlays/confirm-button.tsx";
import { t } from "./messages.ts";

export function ReinstateButton({ slug, name }: { slug: string; name: string }): ReactNode {
  return (
    <ConfirmButton
      size="small"
      label={t.reinstate}
      title={t.reinstateTitle(name)}
      description={t.reinstateHint}
      action={() =>
        invalidateAfter(callApi("POST /servers/{slug}/reinstate", { params: { slug } }), ...MARKET_COLLECTIONS)
      }
    />
  );
}
