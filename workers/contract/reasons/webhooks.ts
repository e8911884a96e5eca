/** The reasons of webhooks and their deliveries. */
export const WEBHOOK_REASONS = {
  webhook_not_found: {
    code: "not_found",
    en: ["There is no such webhook."],
    ko: ["해당 웹훅이 없습니다."],
  },
  too_many_webhooks: {
    code: "conflict",
    en: ["Madang sends to at most {{limit}} webhooks.", "Delete one first."],
    ko: ["웹훅은 {{limit}}개까지 만들 수 있습니다.", "먼저 하나를 삭제해 주세요."],
  },
  webhook_refused: {
    en: ["The receiver answered with the status {{status}}."],
    ko: ["수신 서버가 상태 코드 {{status}}번으로 응답했습니다."],
  },
  webhook_unreadable: {
    en: ["This webhook was sealed under a secret that Madang no longer has.", "Delete it, and add it again."],
    ko: ["지금은 없는 비밀 값으로 암호화된 웹훅입니다.", "삭제한 뒤 다시 추가해 주세요."],
  },
} as const;
