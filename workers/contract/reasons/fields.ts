/** What can be wrong with one field of a request. The English follows the field's name, so it has no full stop. */
export const FIELD_REASONS = {
  // These are derived from the field's schema.
  field_required: { en: ["Give a value"], ko: ["값을 입력해 주세요."] },
  wrong_type: { en: ["Give a value of the type {{type}}"], ko: ["{{type}} 타입의 값을 입력해 주세요."] },
  not_a_number: { en: ["Give a number"], ko: ["숫자를 입력해 주세요."] },
  not_an_integer: { en: ["Give a whole number"], ko: ["정수를 입력해 주세요."] },
  too_short: { en: ["Use at least {{minimum}} characters"], ko: ["{{minimum}}자 이상 입력해 주세요."] },
  too_long: { en: ["Use at most {{maximum}} characters"], ko: ["{{maximum}}자 이내로 입력해 주세요."] },
  too_few_items: { en: ["Give at least {{minimum}}"], ko: ["{{minimum}}개 이상 입력해 주세요."] },
  too_many_items: { en: ["Give at most {{maximum}}"], ko: ["{{maximum}}개까지만 입력할 수 있습니다."] },
  too_small: { en: ["Give a number of at least {{minimum}}"], ko: ["{{minimum}} 이상의 수를 입력해 주세요."] },
  not_above: { en: ["Give a number above {{minimum}}"], ko: ["{{minimum}}보다 큰 수를 입력해 주세요."] },
  too_big: { en: ["Give a number of at most {{maximum}}"], ko: ["{{maximum}} 이하의 수를 입력해 주세요."] },
  not_one_of: { en: ["Use one of {{options}}"], ko: ["다음 중 하나를 사용해 주세요: {{options}}"] },
  unknown_fields: {
    en: ["Leave out what Madang does not know here: {{names}}"],
    ko: ["알 수 없는 필드를 빼 주세요: {{names}}"],
  },
  not_an_email: { en: ["Give an email address"], ko: ["올바른 이메일 주소를 입력해 주세요."] },
  not_a_url: {
    en: ["Give a whole URL, such as https://example.com/"],
    ko: ["https://example.com/ 형태의 전체 URL을 입력해 주세요."],
  },
  not_a_time: {
    en: ["Give a date and time, such as 2026-12-25T09:00:00Z"],
    ko: ["2026-12-25T09:00:00Z 형태의 날짜와 시각을 입력해 주세요."],
  },
  not_a_moment: {
    en: ["Give a date such as 2026-12-25, or a time with its zone such as 2026-12-25T09:00:00Z"],
    ko: ["2026-12-25 형태의 날짜나 2026-12-25T09:00:00Z처럼 시간대가 있는 시각을 입력해 주세요."],
  },
  bad_format: { en: ["Give it in the format {{format}}"], ko: ["{{format}} 형식으로 입력해 주세요."] },
  bad_value: { en: ["Give a value that this field takes"], ko: ["이 항목에 쓸 수 없는 값입니다."] },

  // These belong to particular fields.
  name_required: { en: ["Give a name"], ko: ["이름을 입력해 주세요."] },
  no_member_changes: {
    en: ["Give role, dailyTokens, active or emailVerified"],
    ko: ["바꿀 항목을 하나 이상 지정해 주세요."],
  },
  bad_slug: { en: ["Use 2 to 24 of a-z, 0-9 and -"], ko: ["영문 소문자, 숫자, 하이픈(-)으로 2~24자를 입력해 주세요."] },
  authorization_param_reserved: {
    en: ["Leave out {{name}}, which belongs to OAuth or PKCE itself"],
    ko: ["{{name}} 파라미터는 OAuth나 PKCE가 직접 정하므로 빼 주세요."],
  },
  bad_authorization_param: {
    en: ["Give each parameter a name of 1 to 100 letters, digits, dots, hyphens and underscores"],
    ko: ["파라미터 이름은 영문, 숫자, 마침표, 하이픈, 밑줄로 1~100자를 입력해 주세요."],
  },
  toolbox_needs_mcp_scope: {
    en: ["Use mcp, because a token for one toolbox opens only the gateway"],
    ko: ["도구함 하나로 제한한 토큰은 게이트웨이에서만 쓸 수 있으므로 mcp를 선택해 주세요."],
  },
  time_in_past: { en: ["Give a time in the future"], ko: ["지금보다 뒤의 시각을 입력해 주세요."] },
  slug_in_use: { en: ["Taken"], ko: ["이미 사용 중입니다."] },
  slug_fixed: { en: ["A slug never changes"], ko: ["슬러그는 바꿀 수 없습니다."] },
  bad_link_name: {
    en: ["Use 2 to 24 of a-z, 0-9 and -, not - first"],
    ko: ["영문 소문자, 숫자, 하이픈(-)으로 2~24자를 입력해 주세요. 하이픈으로 시작할 수는 없습니다."],
  },
  bad_header_name: { en: ["Not a legal header name"], ko: ["헤더 이름으로 쓸 수 없습니다."] },
  bad_header_value: {
    en: ["A key can hold printable ASCII only"],
    ko: ["키에는 영문자, 숫자, 기호만 쓸 수 있습니다."],
  },
  header_reserved: {
    en: ["{{name}} is set by the protocol, and cannot hold a key"],
    ko: ["{{name}} 헤더는 프로토콜이 사용하므로 키를 담을 수 없습니다."],
  },
  header_unknown: { en: ["{{name}} is not a header of this server"], ko: ["{{name}} 헤더는 이 서버가 쓰지 않습니다."] },
  bad_key_name: {
    en: ["Not a legal name for a header or a parameter"],
    ko: ["헤더나 파라미터의 이름으로 쓸 수 없습니다."],
  },
  key_unknown: {
    en: ["{{name}} is not a header or a parameter of this server"],
    ko: ["{{name}} 값은 이 서버가 쓰지 않습니다."],
  },
  key_repeated: { en: ["{{name}} is given twice"], ko: ["{{name}} 항목이 두 번 입력되었습니다."] },
  url_key_ambiguous: {
    en: ["The URL has {{name}} more than once, so it is unclear which is your key. Keep one of them"],
    ko: ["URL에 {{name}} 항목이 여러 번 있어 어느 것이 키인지 알 수 없습니다. 하나만 남겨 주세요."],
  },
  key_missing: { en: ["{{name}} is missing"], ko: ["{{name}} 값이 없습니다."] },
  several_faults: { en: ["{{first}}, and {{second}}"], ko: ["{{first}} {{second}}"] },
  takes_sign_in_not_headers: {
    en: ["This server takes no headers: it uses an OAuth sign-in"],
    ko: ["이 서버는 OAuth 로그인을 사용하므로 헤더를 받지 않습니다."],
  },
  takes_no_headers: {
    en: ["This server takes no headers: it needs none"],
    ko: ["이 서버는 인증이 필요 없어 헤더를 받지 않습니다."],
  },
  too_many_keys: {
    en: ["A server can take at most {{limit}} headers, and as many parameters"],
    ko: ["헤더와 파라미터는 각각 {{limit}}개까지만 쓸 수 있습니다."],
  },
  client_id_required: {
    en: ["A client secret needs its client id"],
    ko: ["클라이언트 시크릿을 쓰려면 클라이언트 ID도 입력해 주세요."],
  },
  address_not_allowed: {
    code: "forbidden_address",
    en: ["{{field}}: {{cause}}", "{{cause}}"],
    ko: ["{{field}}: {{cause}}", "{{cause}}"],
  },
  not_an_object: { en: ["Expected an object"], ko: ["JSON 객체를 입력해 주세요."] },
  tool_name_too_long: { en: ["A tool's name is over 1000 characters"], ko: ["도구 이름이 1000자를 넘습니다."] },
  bad_tool_rule: { en: ["Use allow, ask, off or null"], ko: ["allow, ask, off, null 중 하나를 사용해 주세요."] },
  too_many_rules: {
    en: ["A binding holds at most {{limit}} rules"],
    ko: ["서버 하나에 규칙을 {{limit}}개까지만 둘 수 있습니다."],
  },
  rejection_note_required: {
    en: ["A rejection needs a note that tells the owner what to change"],
    ko: ["반려하려면 소유자가 무엇을 고쳐야 하는지 적어 주세요."],
  },
  suspension_note_required: { en: ["Tell the owner why"], ko: ["소유자에게 알릴 사유를 적어 주세요."] },
  message_and_call: { en: ["Send either a message or a call, not both"], ko: ["메시지와 호출 중 하나만 보내 주세요."] },
  turn_empty: {
    en: ["Send some text, an image, an attachment, a prompt or a call"],
    ko: ["글이나 이미지, 첨부, 프롬프트, 호출 중 하나는 보내 주세요."],
  },
  message_empty: {
    en: ["Send some text, an image, an attachment or a prompt"],
    ko: ["글이나 이미지, 첨부, 프롬프트 중 하나는 보내 주세요."],
  },
  not_an_attachment: {
    en: ["Send a resource as {server, uri}, or a file as {name, mimeType, data} with its data in base64"],
    ko: ["리소스는 {server, uri}로, 파일은 {name, mimeType, data}로 보내 주세요. data는 base64여야 합니다."],
  },
  model_not_yours: {
    en: ['"{{model}}" is not among your models: {{models}}'],
    ko: ["사용할 수 없는 모델입니다({{model}}). 다음 중에서 선택해 주세요: {{models}}"],
  },
  models_not_yours: {
    en: ["Choose among your models: {{models}}"],
    ko: ["다음 모델 중에서 선택해 주세요: {{models}}"],
  },
  bad_model_key: {
    en: ["A key has only visible ASCII characters"],
    ko: ["키에는 공백 없이 영문자, 숫자, 기호만 쓸 수 있습니다."],
  },
  bad_model_name: { en: ["A model's name is one line"], ko: ["모델 이름은 한 줄로 입력해 주세요."] },
  models_required: { en: ["Name at least one model"], ko: ["모델을 하나 이상 입력해 주세요."] },
  model_key_required: { en: ["Give the key"], ko: ["키를 입력해 주세요."] },
  model_key_required_again: {
    en: ["Enter the key again, because a stored key is never sent to a new base URL"],
    ko: ["저장된 키는 새 기본 URL로 보내지 않습니다. 키를 다시 입력해 주세요."],
  },
  base_url_not_taken: {
    en: ["Only the provider compatible takes a base URL"],
    ko: ["기본 URL은 OpenAI 호환 제공자에만 지정할 수 있습니다."],
  },
  base_url_required: {
    en: ["Give the server's base URL, with its /v1"],
    ko: ["서버의 기본 URL을 /v1까지 포함해 입력해 주세요."],
  },
  base_url_has_query: { en: ["Leave out the part from ? on"], ko: ["물음표(?)부터 끝까지는 빼 주세요."] },
  provider_not_configured: {
    en: ["Use one of those that GET /api/v1/instance lists"],
    ko: ["이 마당에 설정되지 않은 로그인 제공자입니다."],
  },
  bad_cursor: { en: ["Use the nextCursor of the page before"], ko: ["이전 페이지의 nextCursor 값을 사용해 주세요."] },
  json_too_long: {
    en: ["Use at most {{maximum}} characters of JSON"],
    ko: ["JSON을 {{maximum}}자 이내로 입력해 주세요."],
  },
  expected_tool_unknown: {
    en: ["Revision {{revision}} of this server has no such tool"],
    ko: ["이 서버의 리비전 {{revision}}에는 그런 도구가 없습니다."],
  },
  too_many_trials: {
    en: [
      "Cases × models × repeats is {{cases}} × {{models}} × {{repeats}} = {{trials}}, and a run takes at most {{limit}} trials",
    ],
    ko: [
      "케이스 × 모델 × 반복이 {{cases}} × {{models}} × {{repeats}} = {{trials}}회입니다. 한 번에 {{limit}}회까지만 실행할 수 있습니다.",
    ],
  },
} as const;
