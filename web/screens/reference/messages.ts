import { localize } from "../../i18n/locale.ts";

export const t = {
  title: localize("API reference", "API 레퍼런스"),
  description: localize(
    "Everything that this app does, it does through these routes.",
    "이 앱의 모든 기능은 아래 경로로도 쓸 수 있습니다.",
  ),
  conventions: localize(
    "Send an API token as a bearer token, except to public routes. A list is {items, nextCursor}, and an error {error: {code, reason, message, hint?, details?}}.",
    "공개 경로 외에는 API 토큰을 Bearer 토큰으로 보냅니다. 목록은 {items, nextCursor}, 오류는 {error: {code, reason, message, hint?, details?}} 형태입니다.",
  ),
  groups: localize("Groups of routes", "경로 그룹"),
  search: localize("Search the routes", "경로 검색"),
  noMatch: localize("No route matches", "일치하는 경로가 없습니다"),
  access: {
    public: localize("Public", "공개"),
    reviewer: localize("Reviewer", "심사자"),
    admin: localize("Admin", "관리자"),
  },
  query: localize("Query", "쿼리"),
  body: localize("Body", "본문"),
  response: localize(
    (status: string) => `Response ${status}`,
    (status) => `응답 ${status}`,
  ),
  schemas: localize("Schemas", "스키마"),
};
