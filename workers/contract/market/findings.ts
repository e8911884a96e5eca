import { z } from "zod";
import { STORED_REASON } from "../errors.ts";

export const Severity = z.enum(["error", "warning", "info"]);
export type Severity = z.infer<typeof Severity>;

export const RuleName = z.enum([
  "illegal-name",
  "duplicate-name",
  "confusable-name",
  "long-name",
  "missing-description",
  "thin-description",
  "long-description",
  "duplicate-description",
  "invalid-schema",
  "invalid-output-schema",
  "provider-refusal",
  "undescribed-parameter",
  "missing-annotations",
  "contradictory-annotations",
  "hidden-characters",
  "model-instructions",
  "empty-server",
  "no-tools",
  "too-many-tools",
  "prompt-cost",
  "duplicate-endpoint",
  "key-in-url",
  "broad-app-network",
  "invalid-app-domain",
]);
export type RuleName = z.infer<typeof RuleName>;

/** The findings that arise while a server's lists and apps are read. They are always warnings. */
export type ListRuleName =
  "tool-left-out" | "output-schema-ignored" | "repeated-page" | "list-incomplete" | "app-missing" | "app-too-large";

export const Finding = z
  .object({
    rule: z.string(),
    severity: Severity,
    tool: z.string().optional(),
    ...STORED_REASON,
    message: z.string(),
    hint: z.string(),
  })
  .meta({ id: "Finding" });
export type Finding = z.infer<typeof Finding>;

const RuleSeverity = z.tuple(
  [
    z.enum(RuleName.options, {
      error: ({ input }) => `names "${input}", which is not one of the rules ${RuleName.options.join(", ")}`,
    }),
    z.enum([...Severity.options, "off"], { error: "must give each rule one of error, warning, info and off" }),
  ],
  { error: "must be a comma-separated list of rule=severity" },
);

/** The operator's overrides of the rules' severities, written as `rule=severity,rule=severity`. */
export const SeverityOverrides = z
  .string()
  .default("")
  .transform((list) => list.split(",").flatMap((entry) => (entry.trim() ? [entry.trim().split(/\s*=\s*/)] : [])))
  .pipe(z.array(RuleSeverity))
  .transform((entries) => new Map<string, Severity | "off">(entries));
export type SeverityOverrides = z.infer<typeof SeverityOverrides>;
