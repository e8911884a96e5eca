import { plural } from "../i18n/format.ts";
import { localize } from "../i18n/locale.ts";
import { t as fields } from "../servers/fields/messages.ts";
import { t as servers } from "../servers/messages.ts";

function toolsThat(en: string, ko: string): (count: number) => string {
  return (count) => `${servers.tools(count)} ${localize(en, ko)}`;
}

export const t = {
  whole: localize("The whole revision as JSON", "리비전 전체 JSON"),
  same: localize("Nothing differs between these revisions.", "두 리비전에 차이가 없습니다."),
  expandAll: localize("Expand all", "모두 펼치기"),
  collapseAll: localize("Collapse all", "모두 접기"),
  listing: localize("Listing", "소개"),
  change: {
    added: localize("Added", "추가"),
    removed: localize("Removed", "삭제"),
    changed: localize("Changed", "변경"),
  },
  toolsThat: {
    added: toolsThat("added", "추가"),
    removed: toolsThat("removed", "삭제"),
    changed: toolsThat("changed", "변경"),
  },
  unchangedLines: localize(
    (count: number) => plural(count, "unchanged line"),
    (count) => `변경 없는 ${count}줄`,
  ),
  hidden: localize("An invisible character", "보이지 않는 문자"),
};

export const FIELD_LABELS = new Map([
  ["url", "URL"],
  ["auth", fields.authentication],
  ["name", fields.name],
  ["description", fields.description],
  ["category", fields.category],
  ["tags", fields.tags],
  ["starters", fields.starters],
  ["iconUrl", fields.iconUrl],
  ["instructions", localize("Instructions", "서버 지침")],
  ["title", localize("Title", "제목")],
  ["inputSchema", localize("Input schema", "입력 스키마")],
  ["outputSchema", localize("Output schema", "출력 스키마")],
  ["annotations", localize("Annotations", "어노테이션")],
]);
