import { isJsonObject, type JsonNumber, parseJson } from "../../contract/json.ts";
import { toText } from "../../contract/numbers.ts";
import { nestsTooDeep } from "../../platform/json.ts";
import { truncate } from "../../platform/text.ts";
import { guessToolFromAlias } from "../aliases.ts";
import { primaryTypeOf, type ToolParameter, takesDate } from "./arguments.ts";
import { explainedChoicesOf } from "./enum-choices.ts";

const MAX_SHOWN_CHARACTERS = 4000;
const MAX_SHOWN_TOOLS = 8;

const ENGLISH = {
  result: (tool: string) => `${tool} returned:`,
  failure: (tool: string) => `${tool} did not succeed:`,
  missing: (tool: string) =>
    `${tool} seems to fit, but I could not work out these arguments. Ask again with them in the message.`,
  unusedNumbers: (tool: string, numbers: string) =>
    `${tool} seems to fit, but one call has no place for ${numbers}. Ask for one step at a time.`,
  noMatch: "I could not work out which tool you mean. Use a word from its name or description. These are on offer:",
  nothingFound: "No tool in your toolbox has these words. Use a word from a tool's name or description.",
  noTools: "There is no tool for me to call. Add a server from the market to your toolbox, then ask again.",
  noFreeText: "I cannot write free text, so this is all that I can answer.",
  kinds: {
    choice: "one of",
    date: "a date, such as 2027-01-31 or tomorrow",
    number: "a number",
    text: "text in quotes",
    other: "call the tool by hand to give this one",
  },
  signature:
    "I am the offline stand-in: a few rules, not a language model. For a real model, add a key in Settings or set `MODELS`.",
};

const KOREAN: typeof ENGLISH = {
  result: (tool) => `${tool} 도구의 결과입니다.`,
  failure: (tool) => `${tool} 도구 호출이 성공하지 못했습니다.`,
  missing: (tool) => `${tool} 도구가 맞는 것 같지만 다음 값을 알아내지 못했습니다. 값을 넣어 다시 물어봐 주세요.`,
  unusedNumbers: (tool, numbers) =>
    `${tool} 도구가 맞는 것 같지만 한 번의 호출에 넣을 수 없는 수가 있습니다: ${numbers}. 한 단계씩 물어봐 주세요.`,
  noMatch:
    "어떤 도구를 써야 할지 알아내지 못했습니다. 도구의 이름이나 설명에 있는 낱말로 물어봐 주세요. 쓸 수 있는 도구는 다음과 같습니다.",
  nothingFound: "도구함에서 이 낱말이 들어간 도구를 찾지 못했습니다. 도구의 이름이나 설명에 있는 낱말로 물어봐 주세요.",
  noTools: "호출할 도구가 없습니다. 마켓에서 서버를 도구함에 추가한 뒤 다시 물어봐 주세요.",
  noFreeText: "자유로운 글은 쓸 수 없어 이렇게만 답합니다.",
  kinds: {
    choice: "다음 중 하나:",
    date: "날짜 (예: 2027-01-31, 내일)",
    number: "숫자",
    text: "따옴표로 감싼 글",
    other: "이 값은 도구를 직접 호출해서 넣어 주세요",
  },
  signature:
    "저는 언어 모델이 아니라 규칙으로 동작하는 오프라인 대역입니다. 실제 모델을 쓰려면 설정에서 키를 추가하거나 `MODELS`를 지정하세요.",
};

export const PHRASES = { english: ENGLISH, korean: KOREAN };
type Phrases = typeof ENGLISH;

function toolLabel(alias: string): string {
  const { server, tool } = guessToolFromAlias(alias);
  return `\`${tool}\` (${server})`;
}

export function formatResultReply(
  phrases: Phrases,
  { name, text, isError }: { name: string; text: string; isError: boolean },
): string {
  const shown = jsonToMarkdown(text);
  const more = shown.length > MAX_SHOWN_CHARACTERS ? " …" : "";
  return `${phrases[isError ? "failure" : "result"](toolLabel(name))}\n\n${truncate(shown, MAX_SHOWN_CHARACTERS)}${more}`;
}

export function formatMissingArgumentsReply(phrases: Phrases, name: string, missing: ToolParameter[]): string {
  const lines = missing.map((parameter) => `- \`${parameter.name}\`: ${describeExpectedValue(phrases, parameter)}`);
  return `${phrases.missing(toolLabel(name))}\n\n${lines.join("\n")}`;
}

export function formatUnusedNumbersReply(phrases: Phrases, name: string, numbers: JsonNumber[]): string {
  return phrases.unusedNumbers(toolLabel(name), numbers.map(toText).join(", "));
}

export function formatNoMatchReply(phrases: Phrases, names: string[]): string {
  if (names.length === 0) return phrases.noTools;
  const lines = names.slice(0, MAX_SHOWN_TOOLS).map((name) => `- ${toolLabel(name)}`);
  return `${phrases.noMatch}\n\n${lines.join("\n")}${names.length > MAX_SHOWN_TOOLS ? "\n- …" : ""}`;
}

function describeExpectedValue({ kinds }: Phrases, parameter: ToolParameter): string {
  const choices = explainedChoicesOf(parameter.schema).slice(0, 20);
  if (choices.length > 0) return `${kinds.choice} ${choices.map(({ value }) => `\`${toText(value)}\``).join(", ")}`;
  if (takesDate(parameter)) return kinds.date;
  const type = primaryTypeOf(parameter.schema);
  if (type === "number" || type === "integer") return kinds.number;
  return type === "string" ? kinds.text : kinds.other;
}

/** Formats JSON as a Markdown list, whether it is the whole text or single lines of it. Other text is unchanged. */
function jsonToMarkdown(text: string): string {
  const asList = (json: string) => {
    try {
      return /^\s*[[{]/.test(json) && !nestsTooDeep(json) ? toListLines(parseJson(json), "").join("\n") || json : json;
    } catch {
      return null;
    }
  };
  const whole = asList(text);
  if (whole !== null && whole !== text) return whole;
  return text.replace(/^[[{].*$/gm, (line) => asList(line) ?? line);
}

function toListLines(value: unknown, indent: string): string[] {
  const entries = Array.isArray(value) ? value.map((item) => ["", item] as const) : Object.entries(value ?? {});
  return entries.flatMap(([key, entry], at) => {
    const line = formatInline(entry);
    if (line !== null) return `${indent}- ${key && `**${key}**: `}${line}`;
    return [`${indent}- **${key || at + 1}**`, ...toListLines(entry, `${indent}  `)];
  });
}

/** Formats a value on one line, or returns null if it is nested too deeply for that. */
function formatInline(value: unknown): string | null {
  const isPlain = (entry: unknown) => !isJsonObject(entry) && !Array.isArray(entry);
  const isFlat = (entry: unknown) => isPlain(entry) || (Array.isArray(entry) && entry.every(isPlain));
  if (isFlat(value)) return [value].flat().map(toText).join(", ");
  if (!isJsonObject(value) || !Object.values(value).every(isFlat)) return null;
  return Object.entries(value)
    .map(([key, entry]) => `${key}: ${formatInline(entry)}`)
    .join(" · ");
}
