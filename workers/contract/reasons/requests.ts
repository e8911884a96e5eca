/** The reasons that any route may give, and those of the rules of access. */
export const REQUEST_REASONS = {
  internal_error: {
    code: "internal",
    en: [
      "Madang could not finish this request.",
      "Try again. If it keeps failing, the operator will find the cause in the log.",
    ],
    ko: [
      "마당이 요청을 처리하지 못했습니다.",
      "다시 시도해 주세요. 계속 실패하면 운영자가 로그에서 원인을 확인할 수 있습니다.",
    ],
  },
  route_not_found: {
    code: "not_found",
    en: ["There is no route {{method}} {{path}}."],
    ko: ["{{method}} {{path}} 경로가 없습니다."],
  },
  body_too_large: {
    code: "too_large",
    en: ["The request body is over the limit of {{megabytes}} MB."],
    ko: ["요청 본문이 한도인 {{megabytes}} MB를 넘습니다."],
  },
  body_too_deep: {
    code: "invalid_request",
    en: ["The request body nests deeper than the limit of {{limit}} levels."],
    ko: ["요청 본문의 중첩이 한도인 {{limit}}단계를 넘습니다."],
  },
  body_not_json: {
    code: "invalid_request",
    en: ["The request body is not valid JSON."],
    ko: ["요청 본문이 올바른 JSON이 아닙니다."],
  },
  websocket_required: {
    code: "invalid_request",
    en: ["This route takes only a WebSocket.", "Use madang link."],
    ko: ["이 경로는 WebSocket 연결만 받습니다.", "madang link 명령을 사용해 주세요."],
  },
  stores_unavailable: {
    code: "unavailable",
    en: ["D1 or KV does not answer."],
    ko: ["D1 또는 KV 저장소가 응답하지 않습니다."],
  },
  storage_failed: {
    code: "unreachable",
    en: ["Madang's own storage did not answer.", "Try again in a moment."],
    ko: ["마당의 저장소가 응답하지 않았습니다.", "잠시 후 다시 시도해 주세요."],
  },
  settings_invalid: {
    code: "unavailable",
    en: ["{{faults}}"],
    ko: ["마당의 설정에 잘못된 값이 있습니다. 운영자는 /api/v1/health에서 어느 설정인지 확인할 수 있습니다."],
  },
  too_many_sign_ins: {
    code: "rate_limited",
    en: [
      "That is more sign-in and registration requests than the limit for one minute.",
      "Wait a minute and try again.",
    ],
    ko: ["로그인과 가입 요청이 1분 동안의 한도를 넘었습니다.", "1분 뒤에 다시 시도해 주세요."],
  },
  too_many_inspections: {
    code: "rate_limited",
    en: [
      "That is more requests about servers and model keys than the limit for one minute.",
      "Wait a minute and try again.",
    ],
    ko: ["서버와 모델 키에 관한 요청이 1분 동안의 한도를 넘었습니다.", "1분 뒤에 다시 시도해 주세요."],
  },
  too_many_completions: {
    code: "rate_limited",
    en: ["That is more completions of arguments than the limit for one minute.", "Wait a minute and try again."],
    ko: ["인수 자동 완성 요청이 1분 동안의 한도를 넘었습니다.", "1분 뒤에 다시 시도해 주세요."],
  },
  too_many_turns: {
    code: "rate_limited",
    en: ["That is more turns and test runs than the limit for one minute.", "Wait a minute and try again."],
    ko: ["턴과 테스트 실행이 1분 동안의 한도를 넘었습니다.", "1분 뒤에 다시 시도해 주세요."],
  },
  too_many_writes: {
    code: "rate_limited",
    en: ["That is more changes than the limit for one minute.", "Wait a minute and try again."],
    ko: ["변경 요청이 1분 동안의 한도를 넘었습니다.", "1분 뒤에 다시 시도해 주세요."],
  },
  too_many_requests_of_apps: {
    code: "rate_limited",
    en: [
      "Your open apps have together made more requests than the limit for one minute.",
      "Wait a minute and try again.",
    ],
    ko: ["열려 있는 앱들의 요청이 1분 동안의 한도를 넘었습니다.", "1분 뒤에 다시 시도해 주세요."],
  },
  too_many_token_requests: {
    code: "rate_limited",
    en: [
      "This token or client has sent Madang more requests than the limit for one minute.",
      "Wait a minute and try again.",
    ],
    ko: ["이 토큰 또는 클라이언트의 요청이 1분 동안의 한도를 넘었습니다.", "1분 뒤에 다시 시도해 주세요."],
  },
  too_many_holder_requests: {
    code: "rate_limited",
    en: [
      "The tokens and clients of this account or team have together sent Madang more requests than the limit for one minute.",
      "Wait a minute and try again.",
    ],
    ko: [
      "이 계정 또는 팀의 토큰과 클라이언트가 보낸 요청이 1분 동안의 한도를 넘었습니다.",
      "1분 뒤에 다시 시도해 주세요.",
    ],
  },
  too_many_daily_calls: {
    code: "rate_limited",
    en: [
      "That is more tool calls through Madang than the limit of {{limit}} for one day.",
      "The count starts again within {{hours}} h. The operator can raise USER_DAILY_CALLS.",
    ],
    ko: [
      "마당을 거친 도구 호출이 하루 한도인 {{limit}}회를 넘었습니다.",
      "{{hours}}시간 안에 다시 호출할 수 있습니다. 운영자는 USER_DAILY_CALLS로 한도를 높일 수 있습니다.",
    ],
  },
  too_many_daily_entries: {
    code: "rate_limited",
    en: [
      "Your changes and tool calls have reached the limit of {{limit}} audit entries for one day.",
      "You can still read and delete. The count starts again within {{hours}} h. The operator can raise USER_DAILY_ENTRIES.",
    ],
    ko: [
      "변경과 도구 호출로 남긴 감사 기록이 하루 한도인 {{limit}}건에 도달했습니다.",
      "읽기와 삭제는 계속할 수 있고, 나머지는 {{hours}}시간 안에 다시 할 수 있습니다. 운영자는 USER_DAILY_ENTRIES로 한도를 높일 수 있습니다.",
    ],
  },

  // Access.
  not_signed_in: {
    code: "unauthenticated",
    en: ["You are not signed in.", "Sign in, or send an API token as Authorization: Bearer <token>."],
    ko: ["로그인되어 있지 않습니다.", "로그인하거나, API 토큰을 Authorization: Bearer <token> 헤더로 보내 주세요."],
  },
  wrong_origin: {
    code: "forbidden",
    en: [
      "A write with a cookie must carry the header Origin: {{origin}}.",
      "Open Madang at that address, or send an API token in place of the cookie.",
    ],
    ko: [
      "쿠키로 인증한 변경 요청에는 Origin: {{origin}} 헤더가 있어야 합니다.",
      "그 주소로 마당을 열거나, 쿠키 대신 API 토큰을 보내 주세요.",
    ],
  },
  reviewer_required: { code: "forbidden", en: ["This needs the reviewer role."], ko: ["심사자 역할이 있어야 합니다."] },
  admin_required: { code: "forbidden", en: ["This needs the admin role."], ko: ["관리자 역할이 있어야 합니다."] },
  not_yours: { code: "forbidden", en: ["This belongs to someone else."], ko: ["다른 사용자의 것입니다."] },
  link_needs_token: {
    code: "forbidden",
    en: ["A link needs an API token."],
    ko: ["링크를 열려면 API 토큰이 필요합니다."],
  },
  server_not_published: { code: "forbidden", en: ["The server is not published."], ko: ["공개되지 않은 서버입니다."] },
  revision_not_approved: {
    code: "forbidden",
    en: ["The revision was never approved."],
    ko: ["승인된 적이 없는 리비전입니다."],
  },
  reviews_private: {
    code: "forbidden",
    en: ["Only the owner and reviewers read a server's reviews."],
    ko: ["서버의 심사 내용은 소유자와 심사자만 볼 수 있습니다."],
  },
  log_private: {
    code: "forbidden",
    en: ["Only the owner reads a server's log, and reviewers once it has been submitted."],
    ko: ["서버의 기록은 소유자만 볼 수 있고, 심사를 요청한 뒤에는 심사자도 볼 수 있습니다."],
  },
  test_report_private: {
    code: "forbidden",
    en: ["Only the owner reads a test report, and reviewers while a review is pending."],
    ko: ["테스트 보고서는 소유자만 볼 수 있고, 심사 중에는 심사자도 볼 수 있습니다."],
  },
  owner_required: {
    code: "forbidden",
    en: ["Only the owner manages a server."],
    ko: ["서버는 소유자만 관리할 수 있습니다."],
  },
  own_server_judged: {
    code: "forbidden",
    en: ["You cannot judge your own server.", "Ask another reviewer."],
    ko: ["자신의 서버는 심사할 수 없습니다.", "다른 심사자에게 요청해 주세요."],
  },
} as const;
