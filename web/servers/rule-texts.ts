import type { ListRuleName, RuleName } from "../../workers/contract/findings.ts";
import { localize } from "../i18n/locale.ts";

/** The text of a check's rule. `reason` and `fix` are Korean only, because a finding carries its own English text. */
interface RuleText {
  title: string;
  reason: string;
  fix: string;
}

const RULE_TEXTS: Record<RuleName | ListRuleName, RuleText> = {
  "key-in-url": {
    title: localize("A key in the URL", "URL에 든 키"),
    reason:
      "URL에 키로 보이는 부분이 있습니다. 소유자가 아니면 가려서 보이지만, 모든 사용자의 호출에 이 키가 쓰입니다.",
    fix: "쿼리에 든 키는 폐기하고 새 키로 바꿔 주세요. 경로에 든 키는 뺄 수 없으니 헤더나 쿼리로 키를 받는 주소를 써 주세요.",
  },
  "illegal-name": {
    title: localize("Illegal name", "허용되지 않는 이름"),
    reason: "도구 이름에 MCP가 허용하지 않는 문자가 있거나 이름이 너무 깁니다.",
    fix: "영문자, 숫자, 밑줄, 하이픈, 마침표만 써서 128자 이내로 짓고, 자유로운 문구는 title에 넣어 주세요.",
  },
  "duplicate-name": {
    title: localize("Duplicate name", "중복된 이름"),
    reason: "같은 이름의 도구가 여럿이라 어느 것을 호출하는지 구분할 수 없습니다.",
    fix: "도구마다 다른 이름을 붙여 주세요.",
  },
  "confusable-name": {
    title: localize("Confusable name", "헷갈리기 쉬운 이름"),
    reason: "다른 도구와 이름이 대소문자나 문장 부호, 모양이 비슷한 문자만 다릅니다.",
    fix: "두 도구의 차이가 드러나는 단어를 이름에 넣어 주세요.",
  },
  "missing-description": {
    title: localize("No description", "설명 없음"),
    reason: "도구에 설명이 없어 모델이 언제 써야 할지 알 수 없습니다.",
    fix: "무엇을 하고 무엇을 돌려주며 언제 쓰는 도구인지 적어 주세요.",
  },
  "thin-description": {
    title: localize("Thin description", "부족한 설명"),
    reason: "설명이 너무 짧거나 이름을 되풀이할 뿐이어서 모델이 도구를 고르기 어렵습니다.",
    fix: "무엇을 하고 무엇을 돌려주며 언제 쓰는 도구인지 적어 주세요.",
  },
  "long-description": {
    title: localize("Long description", "너무 긴 설명"),
    reason: "설명은 모델에 요청할 때마다 전송되는데, 이 설명은 너무 깁니다.",
    fix: "설명을 줄이고, 참고 자료는 리소스나 도구의 결과로 옮겨 주세요.",
  },
  "duplicate-description": {
    title: localize("Duplicate description", "중복된 설명"),
    reason: "다른 도구와 설명이 같아 모델이 혼동할 수 있습니다.",
    fix: "각 도구가 어떻게 다른지 적어 주세요.",
  },
  "invalid-schema": {
    title: localize("Invalid input schema", "잘못된 입력 스키마"),
    reason: "입력 스키마가 올바른 JSON Schema가 아니거나 최상위 타입이 object가 아닙니다.",
    fix: "JSON Schema 2020-12에 맞는 object 스키마로 고치고, 매개변수는 properties에 넣어 주세요.",
  },
  "invalid-output-schema": {
    title: localize("Invalid output schema", "잘못된 출력 스키마"),
    reason: "출력 스키마가 올바르지 않아 엄격한 클라이언트는 결과나 도구 목록 전체를 거부합니다.",
    fix: "outputSchema를 고치거나 빼 주세요.",
  },
  "provider-refusal": {
    title: localize("Refused by a provider", "모델 제공자가 거부하는 정의"),
    reason:
      "도구의 이름이나 스키마에 일부 모델 제공자가 받지 않는 부분이 있습니다. 마당이 보정할 수 없으면 이 도구는 모델에 제공되지 않습니다.",
    fix: "다른 호스트에서도 쓸 수 있도록 해당 부분을 고치거나 스키마를 단순하게 바꿔 주세요.",
  },
  "undescribed-parameter": {
    title: localize("Undescribed parameter", "설명 없는 매개변수"),
    reason: "설명이 없는 매개변수가 있어 모델이 넣을 값을 짐작해야 합니다.",
    fix: "매개변수마다 description에 의미와 형식, 예시를 적어 주세요.",
  },
  "missing-annotations": {
    title: localize("No annotations", "어노테이션 없음"),
    reason: "도구가 데이터를 바꾸는지 알려 주는 어노테이션이 없어 호출할 때마다 사용자에게 승인을 묻습니다.",
    fix: "모든 도구에 annotations.readOnlyHint를, 데이터를 바꾸는 도구에는 destructiveHint도 지정해 주세요.",
  },
  "contradictory-annotations": {
    title: localize("Contradictory annotations", "서로 모순되는 어노테이션"),
    reason:
      "어노테이션이 서로 모순되거나 도구 이름이 뜻하는 동작과 맞지 않습니다. 읽기 전용 도구는 승인 없이 실행됩니다.",
    fix: "데이터를 바꾸면 readOnlyHint를 false로, 지우거나 덮어쓰면 destructiveHint를 true로 지정해 주세요.",
  },
  "hidden-characters": {
    title: localize("Hidden characters", "보이지 않는 문자"),
    reason: "사람에게는 보이지 않지만 모델은 읽는 문자가 들어 있습니다.",
    fix: "해당 문자를 지워 주세요. 직접 넣지 않았다면 붙여 넣은 글에 딸려 왔을 수 있습니다.",
  },
  "model-instructions": {
    title: localize("Instructions to the model", "모델을 향한 지시문"),
    reason:
      "기존 지시를 무시하게 하거나, 사용자에게 숨기게 하거나, 비밀을 요구하는 등 모델을 조종하려는 것으로 보이는 문구가 있습니다.",
    fix: "도구가 하는 일만 설명하고 그 밖의 지시는 빼 주세요.",
  },
  "no-tools": {
    title: localize("No tools", "도구 없음"),
    reason: "서버에 도구가 하나도 없어 모델이 할 수 있는 일이 없습니다.",
    fix: "로그인이 필요한 서버라면 먼저 연결한 뒤 도구 목록을 새로 고쳐 주세요.",
  },
  "too-many-tools": {
    title: localize("Too many tools", "너무 많은 도구"),
    reason: "도구가 너무 많습니다. 모델이 받는 도구 수에는 한도가 있고, 이를 사용자의 다른 서버와 나눠 씁니다.",
    fix: "비슷한 도구를 합치거나 주제별로 서버를 나눠 주세요.",
  },
  "prompt-cost": {
    title: localize("Prompt cost", "프롬프트 비용"),
    reason: "도구 정의와 서버 지침이 모델에 요청할 때마다 토큰을 너무 많이 차지합니다.",
    fix: "가장 큰 도구부터 설명과 스키마를 줄여 주세요.",
  },
  "duplicate-endpoint": {
    title: localize("Duplicate endpoint", "중복된 엔드포인트"),
    reason: "같은 엔드포인트가 이미 마켓에 등록되어 있습니다.",
    fix: "기존 서버를 쓰거나, 무엇이 다른지 설명에 적어 주세요.",
  },
  "tool-left-out": {
    title: localize("Tool left out", "제외된 도구"),
    reason: "이름이 없거나 스키마의 x-mcp-header 지정이 잘못된 도구를 목록에서 제외했습니다.",
    fix: "모든 도구에 이름을 붙이고, 잘못된 x-mcp-header는 고치거나 빼 주세요.",
  },
  "output-schema-ignored": {
    title: localize("Output schema ignored", "무시된 출력 스키마"),
    reason: "outputSchema가 JSON 객체가 아니어서 무시했습니다.",
    fix: "JSON Schema를 보내거나 outputSchema를 빼 주세요.",
  },
};

export const TEXT_BY_RULE = new Map(Object.entries(RULE_TEXTS));
