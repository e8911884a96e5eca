/** What a client is told about a call that needs approval, and a person about their decision. */
export const APPROVAL_REASONS = {
  approval_waiting: {
    en: [
      "This call has not run. A person must approve it at {{url}}",
      "Give the user that link. Once they have approved, make the same call with the same arguments.",
    ],
    ko: [
      "이 호출은 실행되지 않았습니다. {{url}} 에서 사람이 승인해야 합니다.",
      "사용자에게 링크를 전달하고, 승인된 뒤에 같은 인수로 다시 호출해 주세요.",
    ],
  },
  approval_waiting_again: {
    en: [
      "The same call was already approved and sent once. To run it again, a person must approve it at {{url}}",
      "If you did not mean to repeat it, check what the first call did.",
    ],
    ko: [
      "같은 호출이 이미 승인되어 한 번 전송되었습니다. 다시 실행하려면 {{url}} 에서 사람이 승인해야 합니다.",
      "반복할 뜻이 아니었다면 첫 호출의 처리 결과를 확인해 주세요.",
    ],
  },
  approval_page_offered: {
    en: ["{{tool}} of {{server}} runs only after you approve it in Madang."],
    ko: ["{{server}}의 {{tool}} 도구는 마당에서 승인해야 실행됩니다."],
  },
  approval_denied: {
    en: [
      "A person denied this call in Madang, so it did not run. It stays denied until {{until}}.",
      "Do not try it another way. Ask the user what they want instead.",
    ],
    ko: [
      "마당에서 거부한 호출이라 실행하지 않았습니다. {{until}}까지는 계속 거부됩니다.",
      "다른 방법으로 시도하지 말고 사용자에게 원하는 것을 물어봐 주세요.",
    ],
  },
  too_many_approvals: {
    en: [
      "This call has not run, and cannot be held: too many calls already wait for approval.",
      "The user can decide on those at {{url}}",
    ],
    ko: [
      "승인을 기다리는 호출이 너무 많아 이 호출은 실행하지도 보류하지도 않았습니다.",
      "{{url}} 에서 먼저 처리해 주세요.",
    ],
  },
  approval_not_found: {
    code: "not_found",
    en: ["You have no such approval.", "It may have expired, or be for another account."],
    ko: ["해당 승인 요청이 없습니다.", "만료되었거나 다른 계정의 요청일 수 있습니다."],
  },
  approval_already_decided: {
    code: "conflict",
    en: ["This call has already been approved or denied."],
    ko: ["이미 승인했거나 거부한 호출입니다."],
  },
  approval_expired: {
    code: "conflict",
    en: ["This call has waited too long.", "Have the client make it again."],
    ko: ["승인을 기다리는 시간이 지났습니다.", "클라이언트에서 다시 호출해 주세요."],
  },
  approval_needs_cookie: {
    code: "forbidden",
    en: ["A token cannot approve or deny a call.", "Sign in to Madang in a browser, and decide there."],
    ko: ["토큰으로는 호출을 승인하거나 거부할 수 없습니다.", "브라우저에서 마당에 로그인해 결정해 주세요."],
  },
} as const;
