// The web app imports this file at run time, so it must not load zod.

import { isJsonObject } from "../json.ts";
import { ACCOUNT_REASONS } from "./accounts/accounts.ts";
import { TEAM_REASONS } from "./accounts/teams.ts";
import { BACKUP_REASONS } from "./backup.ts";
import { APP_REQUEST_REASONS } from "./chat/app-requests.ts";
import { ATTACHMENT_REASONS } from "./chat/attachments.ts";
import { CALL_REASONS } from "./chat/calls.ts";
import { DIALOGUE_REASONS } from "./chat/dialogues.ts";
import { MODEL_REASONS } from "./chat/models.ts";
import { NOTICE_REASONS } from "./chat/notices.ts";
import { REPAIR_REASONS } from "./chat/repairs.ts";
import { HTTP_REASONS } from "./connections/http.ts";
import { LINK_REASONS } from "./connections/links.ts";
import { PROTOCOL_REASONS } from "./connections/protocol.ts";
import { FIELD_REASONS } from "./fields.ts";
import { CATALOG_REASONS } from "./market/catalog.ts";
import { FINDING_REASONS } from "./market/findings.ts";
import { IMPORT_REASONS } from "./market/imports.ts";
import { PIN_REASONS } from "./market/pins.ts";
import { SCHEMA_FINDING_REASONS } from "./market/schema-findings.ts";
import { SERVER_REASONS } from "./market/servers.ts";
import { TOOL_TEST_REASONS } from "./market/tool-tests.ts";
import { QUOTA_REASONS } from "./quotas.ts";
import { REQUEST_REASONS } from "./requests.ts";
import { APPROVAL_REASONS } from "./toolboxes/approvals.ts";
import { GATEWAY_REASONS } from "./toolboxes/gateway.ts";
import { TOOLBOX_REASONS } from "./toolboxes/toolbox.ts";
import { WEBHOOK_REASONS } from "./webhooks.ts";

/**
 * What happened, and what to do about it. `{{name}}` stands for a value, and `[[…]]` is left out when the value in it
 * is empty or 0. A value may be another explanation, which gives its message to a message, and its hint to a hint.
 */
type Sentences = readonly [message: string, hint?: string];

interface ReasonText {
  /** The general code of an error with this reason. A reason that is no error by itself has none. */
  code?: string;
  en: Sentences;
  ko: Sentences;
}

/** Every specific cause that Madang reports, in both languages. The API words them in English. */
export const REASONS = {
  ...REQUEST_REASONS,
  ...FIELD_REASONS,
  ...QUOTA_REASONS,
  ...ACCOUNT_REASONS,
  ...TEAM_REASONS,
  ...WEBHOOK_REASONS,
  ...SERVER_REASONS,
  ...PIN_REASONS,
  ...HTTP_REASONS,
  ...PROTOCOL_REASONS,
  ...LINK_REASONS,
  ...TOOLBOX_REASONS,
  ...DIALOGUE_REASONS,
  ...ATTACHMENT_REASONS,
  ...CALL_REASONS,
  ...APP_REQUEST_REASONS,
  ...GATEWAY_REASONS,
  ...APPROVAL_REASONS,
  ...NOTICE_REASONS,
  ...MODEL_REASONS,
  ...REPAIR_REASONS,
  ...TOOL_TEST_REASONS,
  ...IMPORT_REASONS,
  ...CATALOG_REASONS,
  ...FINDING_REASONS,
  ...SCHEMA_FINDING_REASONS,
  ...BACKUP_REASONS,
} satisfies Record<string, ReasonText>;

type Texts = typeof REASONS;

export type Reason = keyof Texts;

export type ReasonWithCode<Code> = { [R in Reason]: Texts[R] extends { code: Code } ? R : never }[Reason];

type Placeholders<Text> = Text extends `${string}{{${infer Name}}}${infer Rest}` ? Name | Placeholders<Rest> : never;
type ValueName<R extends Reason> = Placeholders<Texts[R]["en"][number]>;

/** A reason whose sentences need no values, and that has this code if one is given. */
export type PlainReason<Code = unknown> = {
  [R in Reason]: [ValueName<R>] extends [never] ? R : never;
}[unknown extends Code ? Reason : ReasonWithCode<Code>];

/** The values that a reason's sentences name, as the last argument of a function. A value must never be a secret. */
export type ValuesArgument<R extends Reason> = [ValueName<R>] extends [never]
  ? []
  : [values: Record<ValueName<R>, string | number | { message: string }>];

/** A reason with its values, and the English that they give. */
export interface Explanation {
  reason: Reason;
  values?: Record<string, unknown>;
  message: string;
  hint?: string;
}

/** An explanation with the code and the hint of its reason, by which it may also be an error or a `Problem`. */
type ExplanationOf<R extends Reason> = Explanation & {
  [Key in keyof Texts[R] & "code"]: Texts[R][Key];
} & (Texts[R]["en"] extends readonly [string, string] ? { hint: string } : unknown);

export function isReason(name: unknown): name is Reason {
  return typeof name === "string" && Object.hasOwn(REASONS, name);
}

/** Words a reason in English. The types reject a missing value, and a code that does not fit where the result goes. */
export function explain<R extends Reason>(reason: R, ...values: ValuesArgument<R>): ExplanationOf<R>;
export function explain(reason: Reason, values?: Explanation["values"]): Explanation {
  const { code }: ReasonText = REASONS[reason];
  return { ...(code && { code }), reason, ...(values && { values }), ...word("en", reason, values) };
}

/** Fills in a reason's sentences. The values may come from storage or a URL, so one of the wrong type is left empty. */
export function word(
  language: "en" | "ko",
  reason: Reason,
  values: Explanation["values"] = {},
): Pick<Explanation, "message" | "hint"> {
  function textOf(value: unknown, part: "message" | "hint"): string {
    if (!isJsonObject(value)) return typeof value === "string" || typeof value === "number" ? String(value) : "";
    const inner =
      language !== "en" && isReason(value.reason)
        ? word(language, value.reason, isJsonObject(value.values) ? value.values : {})
        : value;
    return textOf(inner[part] ?? inner.message, part);
  }

  function fill(template: string, part: "message" | "hint"): string {
    return template
      .replace(/\[\[(.*?\{\{(\w+)\}\}.*?)\]\]/g, (_, optional: string, name: string) => (values[name] ? optional : ""))
      .replace(/\{\{(\w+)\}\}/g, (_, name: string) => textOf(values[name], part));
  }

  const [message, hint]: Sentences = REASONS[reason][language];
  return { message: fill(message, "message"), ...(hint && { hint: fill(hint, "hint") }) };
}
