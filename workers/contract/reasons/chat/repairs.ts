/** What Madang repaired in a model's answer, and what it would not. `path` names an argument, as in `tags/0`. */
export const REPAIR_REASONS = {
  repair_stream: {
    en: ["The provider streamed the call or its arguments more than once. They count once."],
    ko: ["제공자가 호출이나 인수를 중복해서 보냈습니다. 한 번만 반영했습니다."],
  },
  repair_name: {
    en: ["The model wrote the name {{name}}, which fits only one tool."],
    ko: ["모델이 쓴 이름({{name}})에 맞는 도구가 하나뿐이어서 그 도구로 읽었습니다."],
  },
  repair_json: {
    en: ["The arguments were not a plain JSON object, and were read as one."],
    ko: ["인수가 올바른 JSON 객체가 아니어서 고쳐 읽었습니다."],
  },
  repair_type: {
    en: ["{{path}} came as text, and was read as the type that the schema asks for."],
    ko: ["{{path}} 값이 문자열로 와서 스키마가 요구하는 타입으로 읽었습니다."],
  },
  repair_null: {
    en: ["{{path}} is optional and cannot be null, so it was left out."],
    ko: ["{{path}} 값은 선택 사항이고 null일 수 없어서 뺐습니다."],
  },
  repair_choice: {
    en: ["{{path}} differed from one of its choices only in upper and lower case."],
    ko: ["{{path}} 값이 선택지와 대소문자만 달라서 그 선택지로 읽었습니다."],
  },
  repair_key: {
    en: ["The name of {{path}} was spelled another way."],
    ko: ["{{path}} 인수의 이름이 다르게 표기되어 스키마에 맞췄습니다."],
  },
  repair_think_tag: {
    en: ["The answer had </think> with no opening tag. The text before it counts as reasoning."],
    ko: ["답변에 여는 태그 없이 </think> 태그가 있어서 그 앞의 글을 추론으로 처리했습니다."],
  },
  call_written_as_text: {
    en: [
      "The model wrote a tool call as text, so no tool ran. Its server lacks tool parsing: start llama.cpp with --jinja, or vLLM with --enable-auto-tool-choice and --tool-call-parser. In Ollama, choose a model that supports tools.",
    ],
    ko: [
      "모델이 도구 호출을 글로 써서 도구가 실행되지 않았습니다. 모델 서버의 도구 파싱이 꺼져 있습니다. llama.cpp는 --jinja, vLLM은 --enable-auto-tool-choice와 --tool-call-parser 옵션으로 시작해 주세요. Ollama에서는 도구를 지원하는 모델을 선택해 주세요.",
    ],
  },
} as const;
