/** The reasons of the requests that an MCP App makes. */
export const APP_REQUEST_REASONS = {
  app_call_not_found: {
    code: "not_found",
    en: ["This dialogue has no such call with an app."],
    ko: ["이 대화에는 앱이 있는 그런 호출이 없습니다."],
  },
  app_tool_not_found: {
    code: "not_found",
    en: ['{{slug}} has no tool "{{tool}}" that an app may call, or it is switched off in your toolbox.'],
    ko: ["{{slug}} 서버에 앱이 호출할 수 있는 {{tool}} 도구가 없거나, 도구함에서 꺼져 있습니다."],
  },
  approval_required: {
    code: "approval_required",
    en: ["The tool {{tool}} runs only when the user has approved the call.", "Ask them, and send it with approved."],
    ko: ["{{tool}} 도구는 호출을 승인해야 실행됩니다.", "승인을 받은 뒤 approved와 함께 다시 보내 주세요."],
  },
  too_many_app_requests: {
    code: "rate_limited",
    en: ["An app may make {{perMinute}} requests a minute, and {{atOnce}} at once.", "Try again in a minute."],
    ko: [
      "앱은 요청을 1분에 {{perMinute}}번, 동시에 {{atOnce}}개까지 보낼 수 있습니다.",
      "1분 뒤에 다시 시도해 주세요.",
    ],
  },
  app_context_too_large: {
    code: "too_large",
    en: ["An app may add at most {{limit}} characters to the model's context."],
    ko: ["앱은 모델의 컨텍스트에 {{limit}}자까지만 더할 수 있습니다."],
  },
  app_call_needs_credential: {
    en: ["{{server}} needs a key or a sign-in before its app can call a tool. Connect to it, and try again."],
    ko: ["앱이 도구를 호출하려면 {{server}} 서버의 키나 로그인이 필요합니다. 연결한 뒤 다시 시도해 주세요."],
  },
  app_call_needs_input: {
    en: ["The tool asked the user a question, which a call by an app cannot pass on. Call the tool in the chat."],
    ko: ["도구가 사용자에게 질문했지만 앱의 호출에서는 답할 수 없습니다. 대화에서 도구를 호출해 주세요."],
  },
} as const;
