import { localize } from "../../i18n/locale.ts";

export const t = {
  title: localize("Market", "마켓"),
  description: localize(
    "MCP servers to add to your toolbox, try by hand and chat with.",
    "MCP 서버를 도구함에 담고, 직접 호출해 보고, 채팅에서 사용하세요.",
  ),
  search: localize("Search servers and tools", "서버와 도구 검색"),
  categories: localize("Categories", "카테고리"),
  all: localize("All", "전체"),
  sort: localize("Sort", "정렬"),
  relevant: localize("Best match", "관련도순"),
  popular: localize("Popular", "인기순"),
  newest: localize("Newest", "최신순"),
  sample: localize("Sample", "샘플"),
  noMatch: localize("No server matches", "일치하는 서버가 없습니다"),
  noMatchHint: localize("Try other words, or another category.", "다른 검색어나 카테고리로 찾아보세요."),
  empty: localize("Nothing is published yet", "아직 공개된 서버가 없습니다"),
  emptyHint: localize("A server appears here once a reviewer approves it.", "심사를 통과한 서버가 이곳에 표시됩니다."),
  register: localize("Register a server", "서버 등록"),
};
