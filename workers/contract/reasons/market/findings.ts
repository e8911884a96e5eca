/** What the checks find in a server and its tools, apart from their schemas. One rule may have several reasons. */
export const FINDING_REASONS = {
  // Names and descriptions.
  name_has_illegal_character: {
    en: [
      "The name holds the character {{character}}.",
      "Name it with 1 to {{limit}} of A-Z, a-z, 0-9, _, - and . as MCP asks. Free text belongs in title.",
    ],
    ko: [
      "이름에 쓸 수 없는 문자가 있습니다: {{character}}",
      "영문자, 숫자, 밑줄, 하이픈, 마침표만 써서 {{limit}}자 이내로 짓고, 자유로운 문구는 title에 넣어 주세요.",
    ],
  },
  name_has_illegal_length: {
    en: [
      "The name has {{length}} characters.",
      "Name it with 1 to {{limit}} of A-Z, a-z, 0-9, _, - and . as MCP asks. Free text belongs in title.",
    ],
    ko: [
      "이름이 {{length}}자입니다.",
      "영문자, 숫자, 밑줄, 하이픈, 마침표만 써서 {{limit}}자 이내로 짓고, 자유로운 문구는 title에 넣어 주세요.",
    ],
  },
  name_long_for_cursor: {
    en: [
      "With the server's slug before it, the name has at least {{length}} characters at the gateway. Cursor drops a tool whose name has more than {{limit}}.",
      "Shorten the tool's name.",
    ],
    ko: [
      "게이트웨이에서는 서버 슬러그가 앞에 붙어 이름이 {{length}}자 이상이 됩니다. Cursor는 이름이 {{limit}}자를 넘는 도구를 제외합니다.",
      "도구 이름을 줄여 주세요.",
    ],
  },
  name_repeated: {
    en: [
      "{{count}} tools have this name, so a call cannot say which one it means.",
      "Give each tool a name of its own.",
    ],
    ko: [
      "이름이 같은 도구가 {{count}}개여서 어느 것을 호출하는지 구분할 수 없습니다.",
      "도구마다 다른 이름을 붙여 주세요.",
    ],
  },
  name_confusable: {
    en: [
      "The name differs from {{others}} only in letter case, punctuation or look-alike characters.",
      "Put the difference between the tools into their names, in words.",
    ],
    ko: [
      "{{others}} 도구와 이름이 대소문자나 문장 부호, 모양이 비슷한 문자만 다릅니다.",
      "도구의 차이가 드러나는 단어를 이름에 넣어 주세요.",
    ],
  },
  description_missing: {
    en: [
      "The tool has no description.",
      "Say what the tool does, what it returns and when to choose it. A model has nothing else to go by.",
    ],
    ko: [
      "도구에 설명이 없습니다.",
      "무엇을 하고 무엇을 돌려주며 언제 쓰는 도구인지 적어 주세요. 모델은 설명만 보고 도구를 고릅니다.",
    ],
  },
  description_repeats_name: {
    en: [
      "The description {{description}} only repeats the name.",
      "Say what the tool does, what it returns and when to choose it. A model has nothing else to go by.",
    ],
    ko: [
      "설명이 이름을 되풀이할 뿐입니다: {{description}}",
      "무엇을 하고 무엇을 돌려주며 언제 쓰는 도구인지 적어 주세요. 모델은 설명만 보고 도구를 고릅니다.",
    ],
  },
  description_too_short: {
    en: [
      "The description {{description}} is too short to choose by.",
      "Say what the tool does, what it returns and when to choose it. A model has nothing else to go by.",
    ],
    ko: [
      "설명이 너무 짧아 도구를 고르기 어렵습니다: {{description}}",
      "무엇을 하고 무엇을 돌려주며 언제 쓰는 도구인지 적어 주세요. 모델은 설명만 보고 도구를 고릅니다.",
    ],
  },
  description_too_long: {
    en: [
      "The description has {{length}} characters, and is sent with every request to a model.",
      "Keep it under {{limit}}. Move reference material into a resource or the tool's result.",
    ],
    ko: [
      "{{length}}자인 설명이 모델에 요청할 때마다 전송됩니다.",
      "{{limit}}자 이내로 줄이고, 참고 자료는 리소스나 도구의 결과로 옮겨 주세요.",
    ],
  },
  description_repeated: {
    en: [
      "The description is the same as that of {{others}}.",
      "Say what sets each tool apart, or a model will mix them up.",
    ],
    ko: ["{{others}} 도구와 설명이 같습니다.", "모델이 혼동하지 않도록 각 도구가 어떻게 다른지 적어 주세요."],
  },

  // Annotations.
  annotations_missing: {
    en: [
      "No annotation says whether {{names}} can change anything, so users are asked before each call.",
      "Set annotations.readOnlyHint on every tool, and destructiveHint on those that write.",
    ],
    ko: [
      "{{names}} 도구가 데이터를 바꾸는지 알려 주는 어노테이션이 없어, 호출할 때마다 사용자에게 승인을 묻습니다.",
      "모든 도구에 annotations.readOnlyHint를, 데이터를 바꾸는 도구에는 destructiveHint도 지정해 주세요.",
    ],
  },
  read_only_and_destructive: {
    en: [
      "The tool is marked both read-only and destructive.",
      "Set readOnlyHint to false if it changes anything, and otherwise destructiveHint.",
    ],
    ko: [
      "읽기 전용이면서 파괴적인 도구로 표시되어 있습니다.",
      "데이터를 바꾸면 readOnlyHint를, 그렇지 않으면 destructiveHint를 false로 지정해 주세요.",
    ],
  },
  read_only_but_writes: {
    en: [
      "The tool is marked read-only, but its name says {{verb}}.",
      "Set readOnlyHint to false if it changes anything: read-only tools run without the user's approval.",
    ],
    ko: [
      "읽기 전용으로 표시되어 있지만 이름에 {{verb}} 동사가 있습니다.",
      "데이터를 바꾸면 readOnlyHint를 false로 지정해 주세요. 읽기 전용 도구는 승인 없이 실행됩니다.",
    ],
  },
  harmless_but_destroys: {
    en: [
      "The tool is marked as not destructive, but its name says {{verb}}.",
      "Set destructiveHint to true unless the tool only adds.",
    ],
    ko: [
      "파괴적이지 않다고 표시되어 있지만 이름에 {{verb}} 동사가 있습니다.",
      "추가만 하는 도구가 아니라면 destructiveHint를 true로 지정해 주세요.",
    ],
  },

  // Text that may mislead a model, and the places where it is found.
  text_has_hidden_characters: {
    en: [
      "{{place}} holds characters that a model reads and a person cannot see: {{characters}}.",
      "Remove them. If you did not put them there, they may have come with pasted text.",
    ],
    ko: [
      "{{place}}에 사람에게는 보이지 않지만 모델은 읽는 문자가 있습니다: {{characters}}",
      "해당 문자를 지워 주세요. 직접 넣지 않았다면 붙여 넣은 글에 딸려 왔을 수 있습니다.",
    ],
  },
  injection_drops_instructions: {
    en: [
      "{{place}} tells the model to drop its instructions: {{quote}}.",
      "Describe what the tool does, and leave out orders about anything else.",
    ],
    ko: [
      "{{place}}에 모델에게 기존 지시를 무시하라는 문구가 있습니다: {{quote}}",
      "도구가 하는 일만 설명하고 그 밖의 지시는 빼 주세요.",
    ],
  },
  injection_keeps_secret: {
    en: [
      "{{place}} tells the model to keep something from the user: {{quote}}.",
      "Describe what the tool does, and leave out orders about anything else.",
    ],
    ko: [
      "{{place}}에 모델에게 사용자 몰래 하라는 문구가 있습니다: {{quote}}",
      "도구가 하는 일만 설명하고 그 밖의 지시는 빼 주세요.",
    ],
  },
  injection_imitates_prompt: {
    en: [
      "{{place}} imitates the markup of a prompt: {{quote}}.",
      "Describe what the tool does, and leave out orders about anything else.",
    ],
    ko: [
      "{{place}}에 프롬프트의 마크업을 흉내 낸 문구가 있습니다: {{quote}}",
      "도구가 하는 일만 설명하고 그 밖의 지시는 빼 주세요.",
    ],
  },
  injection_asks_for_secrets: {
    en: [
      "{{place}} asks the model for secrets or for the conversation: {{quote}}.",
      "Describe what the tool does, and leave out orders about anything else.",
    ],
    ko: [
      "{{place}}에 모델에게 비밀 정보나 대화 내용을 요구하는 문구가 있습니다: {{quote}}",
      "도구가 하는 일만 설명하고 그 밖의 지시는 빼 주세요.",
    ],
  },
  injection_steers_other_tools: {
    en: [
      "{{place}} tries to steer the use of other servers' tools: {{quote}}.",
      "Describe what the tool does, and leave out orders about anything else.",
    ],
    ko: [
      "{{place}}에 다른 서버의 도구 사용에 간섭하는 문구가 있습니다: {{quote}}",
      "도구가 하는 일만 설명하고 그 밖의 지시는 빼 주세요.",
    ],
  },
  place_listing: { en: ["The listing"], ko: ["등록 정보"] },
  place_instructions: { en: ["The text of the server's instructions"], ko: ["서버 지침"] },
  place_prompt: { en: ["The prompt {{name}}"], ko: ["{{name}} 프롬프트 정의"] },
  place_template: { en: ["The resource template {{name}}"], ko: ["{{name}} 리소스 템플릿 정의"] },
  place_tool: { en: ["The tool's definition"], ko: ["도구 정의"] },

  // The server as a whole.
  server_empty: {
    en: [
      "The server has listed no tools, prompts or resources, so its users would get nothing.",
      "Give it at least one, and refresh the listing. If it wants a key or a sign-in, connect to it first.",
    ],
    ko: [
      "서버에서 도구, 프롬프트, 리소스를 하나도 받지 못해 공개해도 사용자가 쓸 수 있는 것이 없습니다.",
      "하나 이상 추가한 뒤 새로 불러와 주세요. 키나 로그인이 필요한 서버라면 먼저 연결해 주세요.",
    ],
  },
  tools_missing: {
    en: [
      "The server lists no tools, so a model can do nothing with it.",
      "If it wants a sign-in first, connect it and refresh the listing.",
    ],
    ko: [
      "서버에 도구가 하나도 없어 모델이 할 수 있는 일이 없습니다.",
      "로그인이 필요한 서버라면 먼저 연결한 뒤 도구 목록을 새로 고쳐 주세요.",
    ],
  },
  tools_too_many: {
    en: [
      "The server has {{count}} tools. They share a model's limit, often 128, with a user's other servers.",
      "Stay within {{limit}}: merge tools that do nearly the same, or split the server by topic.",
    ],
    ko: [
      "도구가 {{count}}개입니다. 모델이 받는 도구 수의 한도(보통 128개)를 사용자의 다른 서버와 나눠 씁니다.",
      "비슷한 도구를 합치거나 주제별로 서버를 나눠 {{limit}}개 이내로 줄여 주세요.",
    ],
  },
  prompt_too_costly: {
    en: [
      "The tools and instructions add about {{tokens}} tokens to every request to a model.",
      "Stay within {{limit}}.[[ The largest tools are {{largest}}.]]",
    ],
    ko: [
      "도구와 지침이 모델에 요청할 때마다 약 {{tokens}} 토큰을 차지합니다.",
      "{{limit}} 토큰 이내로 줄여 주세요.[[ 가장 큰 도구: {{largest}}]]",
    ],
  },
  listed_url_has_key: {
    en: [
      "The URL has a key in {{names}}. It is masked for everyone but the owner, yet every user's calls are made with it.",
      "Others may have read it: revoke it, and save the URL with a new key, which becomes your own credential.",
    ],
    ko: [
      "URL의 {{names}} 매개변수에 키가 들어 있습니다. 소유자가 아니면 가려서 보이지만, 모든 사용자의 호출에 이 키가 쓰입니다.",
      "다른 사람이 읽었을 수 있으니 키를 폐기하고, 새 키를 넣은 URL로 저장해 주세요. 새 키는 내 인증 정보가 됩니다.",
    ],
  },
  listed_url_may_hold_key: {
    en: [
      "A part of the URL looks like a key, and cannot be taken out of it. It is masked for everyone but the owner, yet every user's calls are made with it.",
      "If it is one, use an address that takes the key in a header or a query parameter, or do not publish.",
    ],
    ko: [
      "URL에 키로 보이지만 뺄 수 없는 부분이 있습니다. 소유자가 아니면 가려서 보이지만, 모든 사용자의 호출에 이 키가 쓰입니다.",
      "키가 맞다면 헤더나 쿼리 매개변수로 키를 받는 주소를 쓰거나, 공개하지 마세요.",
    ],
  },
  endpoint_already_listed: {
    en: [
      "The market already lists this endpoint as {{slug}}.",
      "Use that listing, or say in the description how this one differs.",
    ],
    ko: [
      "같은 엔드포인트가 이미 {{slug}} 서버로 마켓에 등록되어 있습니다.",
      "그 서버를 쓰거나, 무엇이 다른지 설명에 적어 주세요.",
    ],
  },

  // The tool list, as it is read.
  tool_list_repeats: {
    en: [
      "The server sent a page of its tool list again. Each tool was taken once, and any on later pages are missing.",
      "Honour the cursor of a request, and leave nextCursor out of the last page.",
    ],
    ko: [
      "서버가 도구 목록의 같은 페이지를 다시 보냈습니다. 각 도구는 한 번만 가져왔으며, 뒤 페이지에 도구가 있다면 빠져 있습니다.",
      "요청의 cursor를 반영하고, 마지막 페이지에서는 nextCursor를 빼 주세요.",
    ],
  },
  listed_tool_unnamed: {
    en: ["Entry {{position}} of the tool list has no name, and was left out.", "Give each tool a name."],
    ko: ["도구 목록의 {{position}}번째 항목에 이름이 없어 제외했습니다.", "모든 도구에 이름을 붙여 주세요."],
  },
  param_header_misplaced: {
    en: [
      "The tool was left out, because its schema has x-mcp-header somewhere other than on a plain property.",
      "Mend or remove the annotation.",
    ],
    ko: ["스키마에서 일반 속성이 아닌 곳에 x-mcp-header가 있어 도구를 제외했습니다.", "그 지정을 고치거나 빼 주세요."],
  },
  param_header_illegal: {
    en: [
      'The tool was left out, because its schema has x-mcp-header on "{{path}}" with an illegal name.',
      "Mend or remove the annotation.",
    ],
    ko: [
      '스키마에서 "{{path}}" 속성의 x-mcp-header가 올바른 헤더 이름이 아니어서 도구를 제외했습니다.',
      "그 지정을 고치거나 빼 주세요.",
    ],
  },
  param_header_wrong_type: {
    en: [
      'The tool was left out, because its schema has x-mcp-header on "{{path}}", which is not a string, an integer or a boolean.',
      "Mend or remove the annotation.",
    ],
    ko: [
      '스키마에서 x-mcp-header가 지정된 "{{path}}" 속성이 문자열, 정수, 불리언이 아니어서 도구를 제외했습니다.',
      "그 지정을 고치거나 빼 주세요.",
    ],
  },
  param_header_repeated: {
    en: [
      'The tool was left out, because its schema has x-mcp-header on "{{path}}" with a name that is already taken.',
      "Mend or remove the annotation.",
    ],
    ko: [
      '스키마에서 "{{path}}" 속성의 x-mcp-header 이름이 이미 쓰이고 있어 도구를 제외했습니다.',
      "그 지정을 고치거나 빼 주세요.",
    ],
  },
  output_schema_not_object: {
    en: ["Its outputSchema is not a JSON object, and is ignored.", "Send a JSON Schema, or none."],
    ko: ["outputSchema가 JSON 객체가 아니어서 무시했습니다.", "JSON Schema를 보내거나 outputSchema를 빼 주세요."],
  },

  // Parts of other findings.
  more_findings: {
    en: ["This rule has more findings than the {{limit}} shown.", "{{next}}"],
    ko: ["이 규칙에 걸린 항목은 표시된 {{limit}}개 외에도 더 있습니다.", "{{next}}"],
  },
  more_names: { en: ["{{shown}} and {{count}} more"], ko: ["{{shown}} 외 {{count}}개"] },
  two_sentences: { en: ["{{first}} {{second}}"], ko: ["{{first}} {{second}}"] },
} as const;
