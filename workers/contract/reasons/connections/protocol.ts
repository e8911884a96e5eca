/** Why a server's answer cannot be used, although it arrived. */
export const PROTOCOL_REASONS = {
  not_json_rpc: {
    code: "protocol_error",
    en: [
      "The server's answer is not a valid JSON-RPC response to the request.",
      "It must be whole JSON, with the request's id and an object as its result.",
    ],
    ko: [
      "서버의 응답이 요청에 대한 올바른 JSON-RPC 응답이 아닙니다.",
      "요청의 id와 객체인 result를 담은 완전한 JSON이어야 합니다.",
    ],
  },
  pinned_version_refused: {
    code: "protocol_error",
    en: [
      "The server is pinned to MCP {{pinned}}, which it does not speak.[[ It offers {{versions}}.]]",
      "Its owner can choose another protocol version (pinnedProtocol), or have Madang detect it.",
    ],
    ko: [
      "서버가 고정된 MCP 버전({{pinned}})을 지원하지 않습니다.[[ 서버가 제시한 버전: {{versions}}]]",
      "서버 소유자가 다른 프로토콜 버전(pinnedProtocol)을 고르거나 자동 감지로 바꾸면 됩니다.",
    ],
  },
  answer_refused: {
    code: "protocol_error",
    en: [
      "The server refused the answer to its own question (HTTP {{status}}).[[ It said: “{{quote}}”]] The tool had begun, and was not called again.",
      "A server must keep a session in order to ask something in the middle of a call.",
    ],
    ko: [
      "서버가 자신이 한 질문의 답을 거부했습니다(HTTP {{status}}).[[ 서버의 설명: “{{quote}}”]] 도구는 이미 실행을 시작했으므로 다시 호출하지 않았습니다.",
      "호출 도중에 질문하려면 서버가 세션을 유지해야 합니다.",
    ],
  },
  version_unknown: {
    code: "protocol_error",
    en: [
      "The server speaks only MCP {{versions}}, which Madang does not know.",
      "Madang speaks the revisions from 2024-11-05 to {{newest}}.",
    ],
    ko: [
      "서버가 마당이 모르는 MCP 버전({{versions}})만 지원합니다.",
      "마당은 2024-11-05부터 {{newest}}까지의 리비전을 지원합니다.",
    ],
  },
  version_missing: {
    code: "protocol_error",
    en: [
      "The server's handshake names no protocol version.",
      "Madang speaks the revisions from 2024-11-05 to {{newest}}.",
    ],
    ko: [
      "서버의 핸드셰이크에 프로토콜 버전이 없습니다.",
      "마당은 2024-11-05부터 {{newest}}까지의 리비전을 지원합니다.",
    ],
  },
  sse_endpoint_elsewhere: {
    code: "protocol_error",
    en: [
      "The server's endpoint event names an address on another site.",
      "Have it send a path, such as /messages, or a URL on its own origin.",
    ],
    ko: [
      "서버의 endpoint 이벤트가 다른 사이트의 주소를 가리킵니다.",
      "/messages 같은 경로나 같은 출처의 URL을 보내도록 서버를 고쳐 주세요.",
    ],
  },
  list_not_array: {
    code: "protocol_error",
    en: ["The server's list of {{field}} is not an array.", 'The result must look like {"{{field}}": [...]}.'],
    ko: ["서버의 {{field}} 목록이 배열이 아닙니다.", '결과는 {"{{field}}": [...]} 형태여야 합니다.'],
  },
  question_outside_call: {
    code: "protocol_error",
    en: [
      "The server wants to ask you something before it answers.",
      "Madang passes on a server's questions during tool calls only.",
    ],
    ko: ["서버가 응답하기 전에 사용자에게 질문하려고 합니다.", "마당은 도구를 호출할 때만 서버의 질문을 전달합니다."],
  },
  request_unsupported: {
    code: "protocol_error",
    en: [
      "The tool asks for something that Madang cannot give.",
      "Madang answers forms and requests for roots, and opens http(s) pages. It offers sampling only in a dialogue.",
    ],
    ko: [
      "도구가 마당이 제공할 수 없는 것을 요청합니다.",
      "마당은 양식 입력, 루트 요청, http(s) 페이지 열기를 지원하며, 샘플링은 대화에서만 지원합니다.",
    ],
  },
  sampling_unsupported: {
    code: "protocol_error",
    en: [
      "The tool asks for sampling of a kind that Madang cannot give.",
      "A sampling request needs maxTokens and a user's message. It may hold text and images but no audio or tools, in at most {{messages}} messages and {{characters}} characters.",
    ],
    ko: [
      "도구가 마당이 제공할 수 없는 형태의 샘플링을 요청합니다.",
      "샘플링 요청에는 maxTokens와 사용자 메시지가 있어야 합니다. 텍스트와 이미지만 담을 수 있고(오디오와 도구는 불가), 메시지 {{messages}}개, {{characters}}자까지입니다.",
    ],
  },
  task_id_unusable: {
    code: "protocol_error",
    en: [
      "The server started a task, but gave no id by which to ask for it.",
      "A task needs a taskId of at most {{limit}} characters.",
    ],
    ko: [
      "서버가 작업을 시작했지만 조회에 쓸 ID를 주지 않았습니다.",
      "작업에는 {{limit}}자 이하의 taskId가 있어야 합니다.",
    ],
  },

  // Limits on the response.
  input_request_too_large: {
    code: "response_too_large",
    en: [
      "The tool's request for input is over the limit of {{questions}} questions and {{characters}} characters of state.",
      "Ask less at a time.",
    ],
    ko: [
      "도구의 입력 요청이 한도(질문 {{questions}}개, 상태 {{characters}}자)를 넘습니다.",
      "한 번에 묻는 내용을 줄여 주세요.",
    ],
  },
  answer_too_large: {
    code: "response_too_large",
    en: ["The answer is over the limit of {{limit}}.", "Have the server send less at a time."],
    ko: ["응답이 한도인 {{limit}}를 넘습니다.", "서버가 한 번에 보내는 양을 줄여 주세요."],
  },
  answer_too_deep: {
    code: "response_too_large",
    en: [
      "The answer nests deeper than the limit of {{limit}} levels.",
      "Flatten the schema or the result. A recursive schema can use $ref.",
    ],
    ko: [
      "응답의 중첩이 한도인 {{limit}}단계를 넘습니다.",
      "스키마나 결과의 중첩을 줄여 주세요. 재귀 스키마에는 $ref를 쓸 수 있습니다.",
    ],
  },
  answer_too_many_values: {
    code: "response_too_large",
    en: ["The answer is over the limit of {{limit}} JSON values.", "Have the server send less at a time."],
    ko: ["응답에 든 JSON 값이 한도인 {{limit}}개를 넘습니다.", "서버가 한 번에 보내는 양을 줄여 주세요."],
  },
  tool_list_over_pages: {
    code: "response_too_large",
    en: [
      "The server's tool list is over the limit of {{limit}} pages.",
      "Offer fewer or smaller tools, and leave nextCursor out of the last page.",
    ],
    ko: [
      "서버의 도구 목록이 한도인 {{limit}}페이지를 넘습니다.",
      "도구의 수나 크기를 줄이고, 마지막 페이지에서는 nextCursor를 빼 주세요.",
    ],
  },
  tool_list_over_megabytes: {
    code: "response_too_large",
    en: [
      "The server's tool list is over the limit of {{limit}} MB.",
      "Offer fewer or smaller tools, and leave nextCursor out of the last page.",
    ],
    ko: [
      "서버의 도구 목록이 한도인 {{limit}} MB를 넘습니다.",
      "도구의 수나 크기를 줄이고, 마지막 페이지에서는 nextCursor를 빼 주세요.",
    ],
  },
  tool_list_over_items: {
    code: "response_too_large",
    en: [
      "The server's tool list is over the limit of {{limit}} tools.",
      "Offer fewer or smaller tools, and leave nextCursor out of the last page.",
    ],
    ko: [
      "서버의 도구 목록이 한도인 {{limit}}개를 넘습니다.",
      "도구의 수나 크기를 줄이고, 마지막 페이지에서는 nextCursor를 빼 주세요.",
    ],
  },
} as const;
