import { type Finding, type RuleName, Severity, type SeverityOverrides } from "../../contract/market/findings.ts";
import { withDoubles } from "../../contract/numbers.ts";
import { explain } from "../../contract/reasons/explain.ts";
import { truncate } from "../../platform/text.ts";
import { contradictoryAnnotations, missingAnnotations } from "./annotations.ts";
import { broadAppNetwork, invalidAppDomain } from "./apps.ts";
import { duplicateDescription, longDescription, missingDescription, thinDescription } from "./descriptions.ts";
import { confusableName, duplicateName, illegalName, longName } from "./names.ts";
import { hiddenCharacters, modelInstructions } from "./poisoning.ts";
import type { CheckContext, CheckInput, Rule, Violation } from "./rule.ts";
import { invalidOutputSchema, invalidSchema, providerRefusal, undescribedParameter } from "./schemas.ts";
import { duplicateEndpoint, emptyServer, keyInUrl, noTools, promptCost, tooManyTools } from "./server.ts";

/**
 * Every rule with its default severity. An error blocks a review request, so a rule is an error by default only if it
 * finds something that makes a tool or the server unusable.
 */
const RULES: Record<RuleName, [Severity, Rule]> = {
  "empty-server": ["error", emptyServer],
  "illegal-name": ["error", illegalName],
  "duplicate-name": ["error", duplicateName],
  "missing-description": ["error", missingDescription],
  "invalid-schema": ["error", invalidSchema],
  "key-in-url": ["warning", keyInUrl],
  "hidden-characters": ["warning", hiddenCharacters],
  "model-instructions": ["warning", modelInstructions],
  "broad-app-network": ["warning", broadAppNetwork],
  "invalid-app-domain": ["warning", invalidAppDomain],
  "contradictory-annotations": ["warning", contradictoryAnnotations],
  "duplicate-endpoint": ["warning", duplicateEndpoint],
  "confusable-name": ["warning", confusableName],
  "long-name": ["warning", longName],
  "thin-description": ["warning", thinDescription],
  "long-description": ["warning", longDescription],
  "duplicate-description": ["warning", duplicateDescription],
  "invalid-output-schema": ["warning", invalidOutputSchema],
  "provider-refusal": ["warning", providerRefusal],
  "undescribed-parameter": ["warning", undescribedParameter],
  "no-tools": ["warning", noTools],
  "too-many-tools": ["warning", tooManyTools],
  "prompt-cost": ["warning", promptCost],
  "missing-annotations": ["info", missingAnnotations],
};

const MAX_FINDINGS_PER_RULE = 20;

/**
 * Runs every rule on a snapshot. The findings have their default severities, so they can be stored: `applySeverities`
 * applies the operator's when they are read.
 */
export function checkSnapshot(snapshot: CheckInput, context: CheckContext = {}): Finding[] {
  // No rule depends on the last digits of a number.
  const input = withDoubles(snapshot);
  return Object.entries(RULES).flatMap(([rule, [severity, check]]) =>
    limitViolations(check(input, context)).map(({ tool, ...explanation }) => ({
      rule,
      severity,
      ...(tool === undefined ? {} : { tool: truncate(tool, 256) }),
      ...explanation,
    })),
  );
}

function limitViolations(all: Iterable<Violation>): Violation[] {
  const violations = Iterator.from(all)
    .take(MAX_FINDINGS_PER_RULE + 1)
    .toArray();
  const next = violations[MAX_FINDINGS_PER_RULE];
  if (!next) return violations;

  const { tool: _tool, ...explanation } = next;
  const rest = explain("more_findings", { limit: MAX_FINDINGS_PER_RULE, next: explanation });
  return [...violations.slice(0, MAX_FINDINGS_PER_RULE), rest];
}

/** Applies the operator's severities (the setting CHECK_SEVERITIES) to findings, and sorts the most severe first. */
export function applySeverities(findings: Finding[], severities: SeverityOverrides): Finding[] {
  return findings
    .flatMap((finding) => {
      const severity = severities.get(finding.rule) ?? finding.severity;
      return severity === "off" ? [] : { ...finding, severity };
    })
    .sort((a, b) => Severity.options.indexOf(a.severity) - Severity.options.indexOf(b.severity));
}
