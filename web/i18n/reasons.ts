// This file brings in the whole catalogue of reasons, so `useErrorText` loads it only when there is an error to word.
import type { ConnectionCode } from "../../workers/contract/errors.ts";
import type { TurnError } from "../../workers/contract/events.ts";
import type { ListRuleName, RuleName } from "../../workers/contract/market/findings.ts";
import { isReason, word } from "../../workers/contract/reasons/explain.ts";
import { locale } from "./locale.ts";

type KoreanSentences = [message: string, hint: string];

/** The Korean for what has only a code: a health check, and an error that the first release stored. */
const KOREAN_BY_CODE: Record<ConnectionCode | TurnError["code"], KoreanSentences> = {
  invalid_url: ["올바른 URL이 아닙니다.", "https://example.com/mcp 형태로 입력해 주세요."],
  forbidden_address: ["접속이 허용되지 않는 주소입니다.", "공개된 https 주소를 입력해 주세요."],
  unreachable: ["서버에 접속할 수 없습니다.", "서버가 실행 중인지, 호스트와 포트가 맞는지 확인해 주세요."],
  timeout: ["서버가 제시간에 응답하지 않았습니다.", "서버 로그를 확인한 뒤 다시 시도해 주세요."],
  endpoint_not_found: ["이 경로에는 MCP 엔드포인트가 없습니다.", "엔드포인트는 보통 /mcp로 끝납니다."],
  not_mcp: ["서버의 응답이 MCP가 아닙니다.", "웹 페이지가 아닌 MCP 엔드포인트 주소인지 확인해 주세요."],
  auth_required: ["서버가 인증을 요구합니다.", "키를 입력하거나 로그인해 주세요."],
  auth_rejected: ["서버가 인증 정보를 거부했습니다.", "키가 맞는지 확인하거나 다시 연결해 주세요."],
  protocol_error: [
    "서버의 응답이 MCP 규격에 맞지 않습니다.",
    "서버 로그와 MCP SDK 버전을 확인하거나 서버 소유자에게 알려 주세요.",
  ],
  response_too_large: [
    "서버의 응답이 너무 큽니다.",
    "요청 범위를 좁히거나, 서버가 더 작은 응답을 보내도록 고쳐 주세요.",
  ],
  model_auth: ["모델 제공자가 API 키를 거부했습니다.", "키를 확인하거나 다른 모델을 선택해 주세요."],
  model_quota: ["모델 제공자의 사용 한도를 모두 썼습니다.", "결제 상태를 확인하거나 다른 모델을 선택해 주세요."],
  model_overloaded: ["모델에 요청이 몰리고 있습니다.", "잠시 후 다시 시도해 주세요."],
  model_failed: ["모델이 응답하지 못했습니다.", "다시 시도하거나 다른 모델을 선택해 주세요."],
  quota_exceeded: ["오늘의 토큰 한도를 모두 썼습니다.", "내일 다시 시도하거나 설정에서 내 모델 키를 등록해 주세요."],
  recovery_failed: ["중단된 턴을 복구하지 못했습니다.", "다시 시도해 주세요."],
};

/** The Korean for a finding that the first release stored, which has only a rule. */
const KOREAN_BY_RULE: Partial<Record<RuleName | ListRuleName, KoreanSentences>> = {
  "illegal-name": [
    "도구 이름에 MCP가 허용하지 않는 문자가 있거나 이름이 너무 깁니다.",
    "영문자, 숫자, 밑줄, 하이픈, 마침표만 써서 128자 이내로 짓고, 자유로운 문구는 title에 넣어 주세요.",
  ],
  "duplicate-name": [
    "같은 이름의 도구가 여럿이라 어느 것을 호출하는지 구분할 수 없습니다.",
    "도구마다 다른 이름을 붙여 주세요.",
  ],
  "confusable-name": [
    "다른 도구와 이름이 대소문자나 문장 부호, 모양이 비슷한 문자만 다릅니다.",
    "두 도구의 차이가 드러나는 단어를 이름에 넣어 주세요.",
  ],
  "missing-description": [
    "도구에 설명이 없어 모델이 언제 써야 할지 알 수 없습니다.",
    "무엇을 하고 무엇을 돌려주며 언제 쓰는 도구인지 적어 주세요.",
  ],
  "thin-description": [
    "설명이 너무 짧거나 이름을 되풀이할 뿐이어서 모델이 도구를 고르기 어렵습니다.",
    "무엇을 하고 무엇을 돌려주며 언제 쓰는 도구인지 적어 주세요.",
  ],
  "long-description": [
    "설명은 모델에 요청할 때마다 전송되는데, 이 설명은 너무 깁니다.",
    "설명을 줄이고, 참고 자료는 리소스나 도구의 결과로 옮겨 주세요.",
  ],
  "duplicate-description": [
    "다른 도구와 설명이 같아 모델이 혼동할 수 있습니다.",
    "각 도구가 어떻게 다른지 적어 주세요.",
  ],
  "invalid-schema": [
    "입력 스키마가 올바른 JSON Schema가 아니거나 최상위 타입이 object가 아닙니다.",
    "JSON Schema 2020-12에 맞는 object 스키마로 고치고, 매개변수는 properties에 넣어 주세요.",
  ],
  "invalid-output-schema": [
    "출력 스키마가 올바르지 않아 엄격한 클라이언트는 결과나 도구 목록 전체를 거부합니다.",
    "outputSchema를 고치거나 빼 주세요.",
  ],
  "provider-refusal": [
    "도구의 이름이나 스키마에 일부 모델 제공자가 받지 않는 부분이 있습니다. 마당이 보정할 수 없으면 이 도구는 모델에 제공되지 않습니다.",
    "다른 호스트에서도 쓸 수 있도록 해당 부분을 고치거나 스키마를 단순하게 바꿔 주세요.",
  ],
  "undescribed-parameter": [
    "설명이 없는 매개변수가 있어 모델이 넣을 값을 짐작해야 합니다.",
    "매개변수마다 description에 의미와 형식, 예시를 적어 주세요.",
  ],
  "missing-annotations": [
    "도구가 데이터를 바꾸는지 알려 주는 어노테이션이 없어 호출할 때마다 사용자에게 승인을 묻습니다.",
    "모든 도구에 annotations.readOnlyHint를, 데이터를 바꾸는 도구에는 destructiveHint도 지정해 주세요.",
  ],
  "contradictory-annotations": [
    "어노테이션이 서로 모순되거나 도구 이름이 뜻하는 동작과 맞지 않습니다. 읽기 전용 도구는 승인 없이 실행됩니다.",
    "데이터를 바꾸면 readOnlyHint를 false로, 지우거나 덮어쓰면 destructiveHint를 true로 지정해 주세요.",
  ],
  "hidden-characters": [
    "사람에게는 보이지 않지만 모델은 읽는 문자가 들어 있습니다.",
    "해당 문자를 지워 주세요. 직접 넣지 않았다면 붙여 넣은 글에 딸려 왔을 수 있습니다.",
  ],
  "model-instructions": [
    "기존 지시를 무시하게 하거나, 사용자에게 숨기게 하거나, 비밀을 요구하는 등 모델을 조종하려는 것으로 보이는 문구가 있습니다.",
    "도구가 하는 일만 설명하고 그 밖의 지시는 빼 주세요.",
  ],
  "no-tools": [
    "서버에 도구가 하나도 없어 모델이 할 수 있는 일이 없습니다.",
    "로그인이 필요한 서버라면 먼저 연결한 뒤 도구 목록을 새로 고쳐 주세요.",
  ],
  "too-many-tools": [
    "도구가 너무 많습니다. 모델이 받는 도구 수에는 한도가 있고, 이를 사용자의 다른 서버와 나눠 씁니다.",
    "비슷한 도구를 합치거나 주제별로 서버를 나눠 주세요.",
  ],
  "prompt-cost": [
    "도구 정의와 서버 지침이 모델에 요청할 때마다 토큰을 너무 많이 차지합니다.",
    "가장 큰 도구부터 설명과 스키마를 줄여 주세요.",
  ],
  "duplicate-endpoint": [
    "같은 엔드포인트가 이미 마켓에 등록되어 있습니다.",
    "기존 서버를 쓰거나, 무엇이 다른지 설명에 적어 주세요.",
  ],
  "tool-left-out": [
    "이름이 없거나 스키마의 x-mcp-header 지정이 잘못된 도구를 목록에서 제외했습니다.",
    "모든 도구에 이름을 붙이고, 잘못된 x-mcp-header는 고치거나 빼 주세요.",
  ],
  "repeated-page": ["서버가 도구 목록의 같은 페이지를 다시 보냈습니다.", "마지막 페이지에서는 nextCursor를 빼 주세요."],
  "output-schema-ignored": [
    "outputSchema가 JSON 객체가 아니어서 무시했습니다.",
    "JSON Schema를 보내거나 outputSchema를 빼 주세요.",
  ],
};

const GENERAL_KOREAN = new Map(Object.entries({ ...KOREAN_BY_CODE, ...KOREAN_BY_RULE }));

/** Words an error in the user's language, by its reason or else by its code. Returns undefined if neither is known. */
export function wordError({
  reason,
  values,
  code = "",
}: {
  reason?: string;
  values?: Record<string, unknown>;
  code?: string;
}): { message: string; hint?: string } | undefined {
  if (isReason(reason)) return word(locale, reason, values);
  const general = locale === "ko" ? GENERAL_KOREAN.get(code) : undefined;
  return general && { message: general[0], hint: general[1] };
}
