import { plural } from "../i18n/format.ts";
import { say } from "../i18n/locale.ts";
import { t as fields } from "../servers/fields/messages.ts";
import { t as servers } from "../servers/messages.ts";

function toolsThat(en: string, ko: string): (count: number) => string {
  return (count) => `${servers.tools(count)} ${say(en, ko)}`;
}

export const t = {
  whole: say("The whole revision as JSON", "리비전 전체 JSON"),
  same: say("Nothing differs between these revisions.", "두 리비전에 차이가 없습니다."),
  expandAll: say("Expand all", "모두 펼치기"),
  collapseAll: say("Collapse all", "모두 접기"),
  listing: say("Listing", "소개"),
  change: { added: say("Added", "추가"), removed: say("Removed", "삭제"), changed: say("Changed", "변경") },
  toolsThat: {
    added: toolsThat("added", "추가"),
    removed: toolsThat("removed", "삭제"),
    changed: toolsThat("changed", "변경"),
  },
  unchangedLines: say(
    (count: number) => plural(count, "unchanged line"),
    (count) => `변경 없는 ${count}줄`,
  ),
  hidden: say("An invisible character", "보이지 않는 문자"),
};

export const FIELDS = new Map([
  ["url", "URL"],
  ["auth", fields.authentication],
  ["name", fields.name],
  ["description", fields.description],
  ["category", fields.category],
  ["tags", fields.tags],
  ["starters", fields.starters],
  ["iconUrl", fields.iconUrl],
  ["instructions", say("Instructions", "서버 지침")],
  ["title", say("Title", "제목")],
  ["inputSchema", say("Input schema", "입력 스키마")],
  ["outputSchema", say("Output schema", "출력 스키마")],
  ["annotations", say("Annotations", "어노테이션")],
]);
