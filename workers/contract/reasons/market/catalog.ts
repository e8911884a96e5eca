/** Why a source cannot be added or synced, why an entry of it is skipped, and why one cannot be registered. */
export const CATALOG_REASONS = {
  source_not_found: { code: "not_found", en: ["There is no such source."], ko: ["그런 소스가 없습니다."] },
  source_exists: {
    code: "conflict",
    en: ["This registry is a source already."],
    ko: ["이미 소스로 추가된 레지스트리입니다."],
  },
  too_many_sources: {
    code: "conflict",
    en: ["The catalog can have at most {{limit}} sources.", "Remove one first."],
    ko: ["카탈로그의 소스는 {{limit}}개까지만 추가할 수 있습니다.", "먼저 다른 소스를 삭제해 주세요."],
  },
  source_url_has_query: {
    en: ["Give the registry's address without a query. Madang reads its whole list, and sends it no key."],
    ko: ["쿼리를 뺀 레지스트리 주소를 입력해 주세요. 마당은 목록 전체를 읽으며, 키는 보내지 않습니다."],
  },
  source_unavailable: {
    code: "unreachable",
    en: ["The registry answered with status {{status}}.", "The next sync tries again."],
    ko: ["레지스트리가 {{status}} 상태로 응답했습니다.", "다음 동기화에서 다시 시도합니다."],
  },
  source_needs_sign_in: {
    code: "auth_required",
    en: ["The registry refused to be read, with status {{status}}.", "A source must be readable without signing in."],
    ko: ["레지스트리가 {{status}} 상태로 조회를 거부했습니다.", "소스는 로그인 없이 읽을 수 있어야 합니다."],
  },
  source_not_registry: {
    code: "protocol_error",
    en: [
      "The answer at /v0.1/servers, with status {{status}}, is not a list of servers.",
      "Check that this is the address of an MCP registry.",
    ],
    ko: [
      "/v0.1/servers의 응답({{status}} 상태)이 서버 목록이 아닙니다.",
      "MCP 레지스트리의 주소가 맞는지 확인해 주세요.",
    ],
  },
  source_repeats_page: {
    code: "protocol_error",
    en: ["The registry named a page as its own next page."],
    ko: ["레지스트리가 같은 페이지를 다음 페이지로 알려 주었습니다."],
  },
  source_too_long: {
    code: "response_too_large",
    en: ["The registry's list goes on past {{entries}} entries or {{pages}} pages."],
    ko: ["레지스트리의 목록이 한도인 {{entries}}개 항목 또는 {{pages}}페이지를 넘습니다."],
  },
  entry_has_no_name: {
    en: ["It has no name of at most {{limit}} characters."],
    ko: ["{{limit}}자 이내의 이름이 없습니다."],
  },
  entry_remotes_unusable: {
    en: ["None of its remotes speaks Streamable HTTP or HTTP+SSE."],
    ko: ["Streamable HTTP나 HTTP+SSE를 쓰는 원격 주소가 없습니다."],
  },
  entry_too_large: { en: ["It is larger than {{kilobytes}} KB."], ko: ["크기가 {{kilobytes}} KB를 넘습니다."] },
  catalog_entry_not_found: {
    code: "not_found",
    en: ["The catalog has no such entry.", "Its registry may have deleted it."],
    ko: ["카탈로그에 그런 항목이 없습니다.", "레지스트리에서 삭제되었을 수 있습니다."],
  },
  url_variable_missing: {
    en: ["The entry's URL needs a value for {{names}}."],
    ko: ["이 항목의 URL에는 다음 값이 필요합니다: {{names}}"],
  },
  url_variable_unknown: {
    en: ["The entry's URL has no variable {{name}}."],
    ko: ["이 항목의 URL에는 {{name}} 변수가 없습니다."],
  },
} as const;
