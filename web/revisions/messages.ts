import { plural } from "../i18n/format.ts";
import { localize } from "../i18n/locale.ts";
import { t as fields } from "../servers/fields/messages.ts";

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
  /** These follow a count, as in "2 tools added". */
  were: {
    added: localize("added", "추가"),
    removed: localize("removed", "삭제"),
    changed: localize("changed", "변경"),
  },
  kinds: {
    prompts: localize("Prompt", "프롬프트"),
    resourceTemplates: localize("Resource template", "리소스 템플릿"),
    apps: localize("App", "앱"),
  },
  unchangedLines: localize(
    (count: number) => plural(count, "unchanged line"),
    (count) => `변경 없는 ${count}줄`,
  ),
  hidden: localize("An invisible character", "보이지 않는 문자"),

  shownFor: localize("Shows the calls of", "표시하는 도구"),
  reaches: {
    connectDomains: localize("May connect to", "연결할 수 있는 곳"),
    resourceDomains: localize("May load code and media from", "코드와 미디어를 받는 곳"),
    frameDomains: localize("May embed pages from", "삽입할 수 있는 페이지"),
    baseUriDomains: localize("May set its base URL to", "쓸 수 있는 기준 URL"),
  },
  noNetwork: localize("It may reach no domain.", "어떤 도메인에도 접근할 수 없습니다."),
  preview: localize("Preview the app", "앱 미리 보기"),
  previewHint: localize(
    "A preview runs in the app's sandbox. It gets no tool result, and cannot call the server.",
    "미리 보기는 앱의 샌드박스에서 실행됩니다. 도구 결과를 받지 않으며 서버를 호출할 수 없습니다.",
  ),
  signInToPreview: localize("Sign in to preview this app", "로그인하고 앱 미리 보기"),
  source: localize("Its HTML", "HTML 소스"),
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
  ["arguments", localize("Arguments", "인수")],
  ["mimeType", localize("Media type", "미디어 형식")],
  ["csp", localize("Domains", "도메인")],
  ["hash", localize("Hash of the HTML", "HTML 해시")],
  ["bytes", localize("Bytes", "바이트")],
  ["html", "HTML"],
]);
