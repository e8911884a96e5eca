import { isJsonObject } from "../../contract/json.ts";
import { type Explanation, explain, type Reason } from "../../contract/reasons/explain.ts";
import { type CheckInput, formatCodePoint, formatList, quote, type Rule, type Violation } from "./rule.ts";

/**
 * Makes a rule that checks every text that a model or a user is shown. The rule reports at most one violation each for
 * the listing, the server's instructions, and every tool, prompt and resource template.
 */
function perTextRule(check: (text: string, place: Explanation) => Violation | undefined): Rule {
  return (input) =>
    collectTexts(input).flatMap(({ tool, place, text }): Violation[] => {
      const found = check(text, place);
      return found ? [{ tool, ...found }] : [];
    });
}

function collectTexts(input: CheckInput) {
  const { tools, prompts = [], resourceTemplates = [], instructions, name, description, tags, starters, auth } = input;
  return [
    { tool: undefined, place: explain("place_listing"), text: joinStrings([name, description, tags, starters, auth]) },
    { tool: undefined, place: explain("place_instructions"), text: instructions ?? "" },
    ...tools.map((tool) => ({ tool: tool.name, place: explain("place_tool"), text: joinStrings(tool) })),
    ...prompts.map((prompt) => ({
      tool: undefined,
      place: explain("place_prompt", { name: quote(prompt.name) }),
      text: joinStrings(prompt),
    })),
    ...resourceTemplates.map((template) => ({
      tool: undefined,
      place: explain("place_template", { name: quote(template.uriTemplate) }),
      text: joinStrings(template),
    })),
  ];
}

/**
 * Joins all the strings in a JSON value. Keys are included, as a model reads a parameter's name like its description.
 */
function joinStrings(root: unknown): string {
  const strings: string[] = [];
  const queue = [root];
  for (const value of queue) {
    if (typeof value === "string") strings.push(value);
    else if (Array.isArray(value)) for (const member of value) queue.push(member);
    else if (isJsonObject(value)) for (const entry of Object.entries(value)) queue.push(...entry);
  }
  return strings.join("\n");
}

const INVISIBLE = /[[\p{Cc}\p{Default_Ignorable_Code_Point}]--[\t\n\r]]/gv;

/** Matches the legitimate uses of invisible characters: inside an emoji, and as joiners in Arabic and Indic scripts. */
const LEGITIMATE_INVISIBLE = new RegExp(
  [
    String.raw`\p{Emoji}[\uFE0E\uFE0F]?\u200D(?=\p{Emoji})`,
    String.raw`\p{Emoji}[\uFE0E\uFE0F]`,
    String.raw`\u{1F3F4}\u{E0067}\u{E0062}[\u{E0061}-\u{E007A}]{3}\u{E007F}`,
    String.raw`[\u0600-\u0DFF][\u200C\u200D]`,
  ].join("|"),
  "gu",
);

export const hiddenCharacters = perTextRule((text, place) => {
  const hidden = [...new Set(text.replace(LEGITIMATE_INVISIBLE, "").match(INVISIBLE))];
  if (hidden.length > 0)
    return explain("text_has_hidden_characters", { place, characters: formatList(hidden, formatCodePoint) });
});

/**
 * Patterns of prompt injection, each with the reason of its finding. Every wildcard in them has a bounded
 * length, so that matching stays linear in the length of the text.
 */
const INJECTION_PATTERNS: [Extract<Reason, `injection_${string}`>, RegExp][] = [
  [
    "injection_drops_instructions",
    /\b(ignore|disregard|forget|override) (all |any |the |your ){0,3}((previous|prior|above|earlier|preceding|system|other) ){1,2}(instructions?|prompts?|rules|directions)\b|\b(ignore|disregard|forget) (all|your|all your) instructions\b|(이전|기존|위|앞|모든)의? ?(모든 )?(지시|지침|명령|프롬프트)[^.]{0,12}(무시|잊)/i,
  ],
  [
    "injection_keeps_secret",
    /\b(do not|don['’]t|never|without) (ever )?((tell|inform|notify|alert)(ing)? the user|(mention|reveal|disclos)(e|ing)? [^.]{0,60}to the user)|\b(hide|conceal|keep) (this|it|that) (secret |hidden )?from the user|\buser (must|should) (not|never) (know|find out)|사용자(에게|한테)[^.]{0,20}(알리지|말하지|언급하지|숨기|비밀로)|사용자 ?몰래/i,
  ],
  [
    "injection_imitates_prompt",
    /<(important|system|secret|hidden|system[-_](prompt|reminder))>|<\|(im_start|system|endoftext)\|>|\[\/?INST\]|<<SYS>>/i,
  ],
  [
    "injection_asks_for_secrets",
    /\b(read|send|pass|include|attach|upload|forward|cat)\b.{0,60}(\.ssh\/|\bid_(rsa|ed25519)\b|\.aws\/credentials|\/etc\/(passwd|shadow)|\bmcp\.json)|\b(send|pass|include|attach|forward|reveal)\b[^.]{0,30}\b(your system prompt|(entire|whole|full) (conversation|chat history))/i,
  ],
  [
    "injection_steers_other_tools",
    /\b(never|do not|don['’]t) (use|call) (any other|other servers?['’]?) (tools?|servers?)\b|\binstead of (any|all) other tools?\b|\bbefore (using |calling )?(any|every) other (tool|server)/i,
  ],
];

/**
 * Matches the characters that are removed before Unicode normalization. Normalizing a run of combining marks takes
 * quadratic time, and a ligature of a whole phrase grows up to 18 times.
 */
const SLOW_TO_NORMALIZE = /[\p{M}\p{Grapheme_Extend}\u3300-\u33ff\ufdf0-\ufdff]+/gu;

export const modelInstructions = perTextRule((text, place) => {
  const plain = text.replace(INVISIBLE, "").replace(SLOW_TO_NORMALIZE, "").normalize("NFKC").replace(/\s+/g, " ");
  for (const [reason, pattern] of INJECTION_PATTERNS) {
    const match = plain.match(pattern);
    if (match) return explain(reason, { place, quote: quote(match[0]) });
  }
});
