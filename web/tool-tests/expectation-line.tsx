import { CornerDownRight } from "lucide-react";
import type { ReactNode } from "react";
import type { Expectation } from "../../workers/contract/market/evals.ts";
import { t } from "./messages.ts";

/** Shows what a test case expects, under its prompt. `children` are badges. */
export function ExpectationLine({ expected, children }: { expected: Expectation; children?: ReactNode }): ReactNode {
  return (
    <div className="flex gap-1.5 text-xs/5 text-muted">
      <CornerDownRight className="mt-0.5 size-3.5" />
      <p className="flex flex-wrap items-center gap-x-2">
        <span className="sr-only">{t.expectedTool}:</span>
        {expected.type === "any" && t.anyTool}
        {expected.type === "none" && t.noTool}
        {expected.type === "tool" && <code className="text-ink">{expected.tool}</code>}
        {expected.type === "tool" && expected.arguments && (
          <code className="line-clamp-2">{JSON.stringify(expected.arguments)}</code>
        )}
        {children}
      </p>
    </div>
  );
}
