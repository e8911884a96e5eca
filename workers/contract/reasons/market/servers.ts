/** The reasons of registering, reviewing and publishing servers. */
export const SERVER_REASONS = {
  server_not_found: {
    code: "not_found",
    en: ['There is no server "{{slug}}" here for you.'],
    ko: ["{{slug}} 서버가 없거나 볼 권한이 없습니다."],
  },
  revision_not_found: {
    code: "not_found",
    en: ["This server has no such revision."],
    ko: ["이 서버에는 그런 리비전이 없습니다."],
  },
  version_not_found: {
    code: "not_found",
    en: ["There is no such server or version."],
    ko: ["서버나 버전을 찾을 수 없습니다."],
  },
  sample_not_found: {
    code: "not_found",
    en: ["There is no sample at {{path}}."],
    ko: ["{{path}} 경로에는 샘플 서버가 없습니다."],
  },
  own_servers_need_sign_in: {
    code: "unauthenticated",
    en: ["Sign in to list your own servers."],
    ko: ["내 서버를 보려면 로그인해 주세요."],
  },
  slug_taken: {
    code: "conflict",
    en: ['The slug "{{slug}}" is taken.', "Choose another, or leave it out to have one made."],
    ko: ["이미 사용 중인 슬러그입니다: {{slug}}", "다른 슬러그를 입력하거나, 비워 두어 자동으로 정해지게 해 주세요."],
  },
  server_contended: {
    code: "conflict",
    en: ["Other requests kept changing this server at the same time.", "Try again."],
    ko: ["다른 요청들이 동시에 이 서버를 바꾸고 있습니다.", "다시 시도해 주세요."],
  },
  server_is_draft: {
    code: "conflict",
    en: ['"{{slug}}" is a draft, not {{expected}}.'],
    ko: ["{{slug}} 서버가 초안 상태여서 이 작업을 할 수 없습니다."],
  },
  server_is_published: {
    code: "conflict",
    en: ['"{{slug}}" is published, not {{expected}}.'],
    ko: ["{{slug}} 서버가 공개된 상태여서 이 작업을 할 수 없습니다."],
  },
  server_is_suspended: {
    code: "conflict",
    en: ['"{{slug}}" is suspended, not {{expected}}.'],
    ko: ["{{slug}} 서버가 정지된 상태여서 이 작업을 할 수 없습니다."],
  },
  review_required: {
    code: "conflict",
    en: ['"{{slug}}" cannot be published without a reviewer.'],
    ko: ["{{slug}} 서버는 심사 없이 공개할 수 없습니다."],
  },
  linked_server_unpublishable: {
    code: "conflict",
    en: ["A linked server runs on your own machine, so it cannot be published.", "Deploy it, and change its URL here."],
    ko: ["링크한 서버는 내 컴퓨터에서 실행되므로 공개할 수 없습니다.", "서버를 배포한 뒤 여기에서 URL을 바꿔 주세요."],
  },
  revision_already_published: {
    code: "conflict",
    en: ["Revision {{revision}} is already published.", "Edit or refresh the server first."],
    ko: ["이미 공개된 리비전입니다({{revision}}).", "먼저 서버를 수정하거나 새로 고쳐 주세요."],
  },
  check_failed: {
    code: "checks_failed",
    en: ["The checks found an error[[ in {{tool}}]]: {{finding}}", "Fix the server, refresh it, and ask again."],
    ko: [
      "자동 검사에서 오류가 발견되었습니다. [[{{tool}}: ]]{{finding}}",
      "서버를 고치고 새로 고친 뒤 다시 요청해 주세요.",
    ],
  },
  checks_failed: {
    code: "checks_failed",
    en: [
      "The checks found {{count}} errors, the first[[ in {{tool}}]]: {{finding}}",
      "Fix the server, refresh it, and ask again.",
    ],
    ko: [
      "자동 검사에서 오류 {{count}}개가 발견되었습니다. 첫 번째는 다음과 같습니다. [[{{tool}}: ]]{{finding}}",
      "서버를 고치고 새로 고친 뒤 다시 요청해 주세요.",
    ],
  },
  no_pending_review: {
    code: "conflict",
    en: ["This server has no pending review to withdraw."],
    ko: ["철회할 심사 요청이 없습니다."],
  },
  review_not_found: {
    code: "not_found",
    en: ["There is no such review.", "Its server may have been deleted."],
    ko: ["심사 요청을 찾을 수 없습니다.", "서버가 삭제되었을 수 있습니다."],
  },
  review_approved: {
    code: "conflict",
    en: ["This review is closed: it was approved."],
    ko: ["이미 승인되어 끝난 심사입니다."],
  },
  review_rejected: {
    code: "conflict",
    en: ["This review is closed: it was rejected."],
    ko: ["이미 반려되어 끝난 심사입니다."],
  },
  review_withdrawn: {
    code: "conflict",
    en: ["This review is closed: it was withdrawn."],
    ko: ["소유자가 철회하여 끝난 심사입니다."],
  },
  review_superseded: {
    code: "conflict",
    en: ["This review is closed: it was superseded.", "A newer request took its place in the queue."],
    ko: ["새 요청으로 대체되어 끝난 심사입니다.", "대기열에서 새 요청을 확인해 주세요."],
  },
} as const;
