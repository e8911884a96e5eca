/** What the gateway's endpoints tell an MCP client, in a JSON-RPC error or in a tool's result. */
export const GATEWAY_REASONS = {
  gateway_failed: {
    en: ["Madang could not answer this request.", "Try again."],
    ko: ["마당이 이 요청에 답하지 못했습니다.", "다시 시도해 주세요."],
  },
  gateway_method_unknown: {
    en: ["Method not found: {{method}}."],
    ko: ["{{method}} 메서드가 없습니다."],
  },
  gateway_param_invalid: {
    en: ["The value of {{name}} is missing or invalid.", "Expected: {{type}}."],
    ko: ["{{name}} 값이 없거나 올바르지 않습니다.", "필요한 값: {{type}}."],
  },
  gateway_header_mismatch: {
    en: ["The header {{header}} is missing, or disagrees with the request's body."],
    ko: ["{{header}} 헤더가 없거나 요청 본문과 다릅니다."],
  },
  gateway_version_unknown: {
    en: ["Unsupported protocol version: {{version}}.", "A request of this form can use {{supported}}."],
    ko: ["지원하지 않는 프로토콜 버전입니다: {{version}}.", "이 형식의 요청에는 {{supported}} 버전을 쓸 수 있습니다."],
  },
  gateway_batch_too_large: {
    en: ["A batch can hold at most {{limit}} messages."],
    ko: ["한 번에 보낼 수 있는 메시지는 {{limit}}개까지입니다."],
  },
  gateway_capabilities_too_large: {
    en: ["A client's capabilities can have at most {{limit}} characters."],
    ko: ["클라이언트의 capabilities는 {{limit}}자까지 쓸 수 있습니다."],
  },
  gateway_too_many_requests: {
    en: ["Your clients already have {{limit}} requests and streams open.", "Wait until some have ended."],
    ko: ["이미 요청과 스트림이 {{limit}}개 열려 있습니다.", "일부가 끝난 뒤에 다시 시도해 주세요."],
  },
  gateway_too_many_subscriptions: {
    en: ["A client can subscribe to {{count}} resources, each with a URI of at most {{characters}} characters."],
    ko: ["리소스는 {{count}}개까지 구독할 수 있고, URI는 {{characters}}자까지 쓸 수 있습니다."],
  },
  gateway_session_unknown: {
    en: ["Session not found. It has ended, or was opened with another token or URL.", "Send initialize again."],
    ko: ["세션이 없습니다. 이미 끝났거나 다른 토큰이나 URL로 연 세션입니다.", "initialize를 다시 보내 주세요."],
  },
  gateway_stream_unknown: {
    en: ["The response that Last-Event-ID names is no longer kept."],
    ko: ["Last-Event-ID가 가리키는 응답은 더 이상 보관하지 않습니다."],
  },
  gateway_state_unknown: {
    en: ["This requestState was not given for this request."],
    ko: ["이 요청에 발급한 requestState가 아닙니다."],
  },
  gateway_request_not_held: {
    en: [
      "No request is waiting under this requestState. It was answered already, or has lapsed.",
      "The tool had started, so check what it did before you call it again.",
    ],
    ko: [
      "이 requestState로 기다리는 요청이 없습니다. 이미 답했거나 만료되었습니다.",
      "도구가 이미 시작되었으니, 다시 호출하기 전에 처리된 내용을 확인해 주세요.",
    ],
  },
  gateway_server_not_in_toolbox: {
    en: ["The server {{slug}} is not in this toolbox, or is switched off.", "See {{url}}"],
    ko: ["{{slug}} 서버가 이 도구함에 없거나 꺼져 있습니다.", "{{url}} 에서 확인해 주세요."],
  },
  gateway_name_unknown: {
    en: ["No server of this toolbox has {{name}}.", "Use a name or a URI as the gateway listed it."],
    ko: [
      "이 도구함의 어느 서버에도 {{name}} 항목이 없습니다.",
      "게이트웨이 목록에 나온 이름이나 URI를 그대로 써 주세요.",
    ],
  },
  gateway_tool_unknown: {
    en: ["There is no tool {{name}}.", "It may be switched off, need approval, or have left the toolbox: see {{url}}"],
    ko: ["{{name}} 도구가 없습니다.", "꺼져 있거나, 승인이 필요하거나, 도구함에서 빠졌을 수 있습니다: {{url}}"],
  },
  gateway_tool_withdrawn: {
    en: ["The tool was switched off, or left the toolbox, while it waited for an answer."],
    ko: ["답을 기다리는 동안 도구가 꺼졌거나 도구함에서 빠졌습니다."],
  },
  gateway_question_unanswered: {
    en: ["The server asks for something that this client cannot give.", "Use it in Madang: {{url}}"],
    ko: ["서버가 이 클라이언트로는 답할 수 없는 것을 요청합니다.", "마당에서 사용해 주세요: {{url}}"],
  },
  gateway_task_ended: {
    en: ["The server's task ended as {{status}}[[: {{quote}}]]."],
    ko: ["서버의 작업이 {{status}} 상태로 끝났습니다[[: {{quote}}]]."],
  },
  gateway_search_empty: {
    en: ["No tool matches.", "Try other words, in the language of the tools, or the name of a server."],
    ko: ["맞는 도구가 없습니다.", "도구 설명의 언어로 된 다른 낱말이나 서버 이름으로 찾아 보세요."],
  },
  gateway_search_tool_unknown: {
    en: ["There is no tool {{name}}.", "Find its name with search_tools."],
    ko: ["{{name}} 도구가 없습니다.", "search_tools로 이름을 찾아 주세요."],
  },
  gateway_tool_not_read_only: {
    en: ["The tool {{name}} is not marked read-only, so it was not run.", "Run it with call_tool."],
    ko: ["{{name}} 도구는 읽기 전용이 아니어서 실행하지 않았습니다.", "call_tool로 실행해 주세요."],
  },
} as const;
