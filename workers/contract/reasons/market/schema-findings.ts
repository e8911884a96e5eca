/** What the checks find in a tool's schemas. */
export const SCHEMA_FINDING_REASONS = {
  input_schema_invalid: {
    en: ["The input schema is not valid: {{cause}}.", "Correct it to JSON Schema 2020-12."],
    ko: ["입력 스키마가 올바르지 않습니다. {{cause}}", "JSON Schema 2020-12에 맞게 고쳐 주세요."],
  },
  input_type_not_object: {
    en: [
      "The input schema has the type {{type}}, but arguments are always an object.",
      'Use {"type": "object", "properties": {…}}, with one property for each parameter.',
    ],
    ko: [
      "인수는 언제나 객체인데, 입력 스키마의 타입이 {{type}}입니다.",
      '{"type": "object", "properties": {…}} 형태로 쓰고, 매개변수마다 속성을 하나씩 두세요.',
    ],
  },
  output_schema_invalid: {
    en: [
      "The output schema is not valid: {{cause}}.",
      "Correct it or leave it out. Strict clients refuse the tool's results, or the whole list.",
    ],
    ko: [
      "출력 스키마가 올바르지 않습니다. {{cause}}",
      "고치거나 빼 주세요. 엄격한 클라이언트는 이 도구의 결과나 도구 목록 전체를 거부합니다.",
    ],
  },
  keyword_needs_type: {
    en: ["{{path}} must be one of object, array, string, number, integer, boolean, null"],
    ko: ["{{path}} 값은 object, array, string, number, integer, boolean, null 중 하나여야 합니다."],
  },
  keyword_needs_names: { en: ["{{path}} must be a list of names"], ko: ["{{path}} 값은 이름의 목록이어야 합니다."] },
  keyword_needs_list: { en: ["{{path}} must be a list"], ko: ["{{path}} 값은 목록이어야 합니다."] },
  keyword_needs_string: { en: ["{{path}} must be a string"], ko: ["{{path}} 값은 문자열이어야 합니다."] },
  keyword_needs_number: { en: ["{{path}} must be a number"], ko: ["{{path}} 값은 숫자여야 합니다."] },
  keyword_needs_schema_map: {
    en: ["{{path}} must be an object of schemas"],
    ko: ["{{path}} 값은 스키마들을 담은 객체여야 합니다."],
  },
  keyword_needs_schema_list: {
    en: ["{{path}} must be a list of schemas"],
    ko: ["{{path}} 값은 스키마의 목록이어야 합니다."],
  },
  keyword_needs_schema: { en: ["{{path}} must be a schema"], ko: ["{{path}} 값은 스키마여야 합니다."] },
  reference_dangling: {
    en: ["the reference {{reference}} points at nothing"],
    ko: ["{{reference}} 참조가 가리키는 대상이 없습니다."],
  },
  parameter_undescribed: {
    en: [
      "Nothing describes the parameter {{names}}.",
      "Give each parameter a description with its meaning, its format and an example.",
    ],
    ko: ["설명이 없는 매개변수가 있습니다: {{names}}", "매개변수마다 description에 의미와 형식, 예시를 적어 주세요."],
  },
  parameters_undescribed: {
    en: [
      "Nothing describes the parameters {{names}}.",
      "Give each parameter a description with its meaning, its format and an example.",
    ],
    ko: ["설명이 없는 매개변수가 있습니다: {{names}}", "매개변수마다 description에 의미와 형식, 예시를 적어 주세요."],
  },

  // What model providers refuse.
  definition_unusable: {
    en: ["{{cause}}", "Simplify the schema. Until then no model is offered this tool."],
    ko: ["{{cause}}", "스키마를 단순하게 바꿔 주세요. 그때까지 이 도구는 모델에 제공되지 않습니다."],
  },
  definition_repaired: {
    en: [
      "{{cause}}",
      "Change that part of the definition. Madang repairs its own copy, but other hosts may send it as it is.",
    ],
    ko: [
      "{{cause}}",
      "정의에서 그 부분을 고쳐 주세요. 마당은 보정해서 보내지만 다른 호스트는 그대로 보낼 수 있습니다.",
    ],
  },
  provider_refuses_root_type: {
    en: ['OpenAI and Anthropic refuse an input schema whose type is not "object".'],
    ko: ['OpenAI와 Anthropic은 타입이 "object"가 아닌 입력 스키마를 거부합니다.'],
  },
  provider_refuses_root_union: {
    en: ["Anthropic refuses anyOf, oneOf and allOf at the root of an input schema."],
    ko: ["Anthropic은 입력 스키마 최상위의 anyOf, oneOf, allOf를 거부합니다."],
  },
  provider_refuses_bare_object: {
    en: ["OpenAI refuses an object schema without properties."],
    ko: ["OpenAI는 properties가 없는 객체 스키마를 거부합니다."],
  },
  provider_refuses_bare_array: {
    en: ["OpenAI refuses an array schema without items."],
    ko: ["OpenAI는 items가 없는 배열 스키마를 거부합니다."],
  },
  provider_refuses_reference: {
    en: ["Gemini refuses $ref in a schema, and Ollama drops it."],
    ko: ["Gemini는 스키마의 $ref를 거부하고, Ollama는 무시합니다."],
  },
  provider_refuses_property_name: {
    en: ["Anthropic refuses property names other than 1 to 64 of A-Z, a-z, 0-9, _, . and -."],
    ko: ["Anthropic은 영문자, 숫자, 밑줄, 마침표, 하이픈으로 된 1~64자의 속성 이름만 받습니다."],
  },
  provider_refuses_tool_name: {
    en: ["Providers refuse tool names other than 1 to 64 of A-Z, a-z, 0-9, _ and -, starting with a letter or _."],
    ko: ["모델 제공자는 영문자나 밑줄로 시작하고 영문자, 숫자, 밑줄, 하이픈으로 된 1~64자의 도구 이름만 받습니다."],
  },
} as const;
