import type { ListRuleName, RuleName } from "../../workers/contract/market/findings.ts";
import { localize } from "../i18n/locale.ts";

const RULE_TITLES: Record<RuleName | ListRuleName, string> = {
  "illegal-name": localize("Illegal name", "허용되지 않는 이름"),
  "duplicate-name": localize("Duplicate name", "중복된 이름"),
  "confusable-name": localize("Confusable name", "헷갈리기 쉬운 이름"),
  "long-name": localize("Long name", "너무 긴 이름"),
  "missing-description": localize("No description", "설명 없음"),
  "thin-description": localize("Thin description", "부족한 설명"),
  "long-description": localize("Long description", "너무 긴 설명"),
  "duplicate-description": localize("Duplicate description", "중복된 설명"),
  "invalid-schema": localize("Invalid input schema", "잘못된 입력 스키마"),
  "invalid-output-schema": localize("Invalid output schema", "잘못된 출력 스키마"),
  "provider-refusal": localize("Refused by a provider", "모델 제공자가 거부하는 정의"),
  "undescribed-parameter": localize("Undescribed parameter", "설명 없는 매개변수"),
  "missing-annotations": localize("No annotations", "어노테이션 없음"),
  "contradictory-annotations": localize("Contradictory annotations", "서로 모순되는 어노테이션"),
  "hidden-characters": localize("Hidden characters", "보이지 않는 문자"),
  "model-instructions": localize("Instructions to the model", "모델을 향한 지시문"),
  "empty-server": localize("Empty server", "빈 서버"),
  "no-tools": localize("No tools", "도구 없음"),
  "too-many-tools": localize("Too many tools", "너무 많은 도구"),
  "prompt-cost": localize("Prompt cost", "프롬프트 비용"),
  "key-in-url": localize("A key in the URL", "URL에 든 키"),
  "duplicate-endpoint": localize("Duplicate endpoint", "중복된 엔드포인트"),
  "tool-left-out": localize("Tool left out", "제외된 도구"),
  "list-incomplete": localize("Incomplete list", "불완전한 목록"),
  "app-missing": localize("Missing app", "없는 앱"),
  "app-too-large": localize("App too large", "너무 큰 앱"),
  "broad-app-network": localize("Broad network", "너무 넓은 네트워크 범위"),
  "invalid-app-domain": localize("Invalid domain", "잘못된 도메인"),
  "repeated-page": localize("Repeated page", "반복되는 페이지"),
  "output-schema-ignored": localize("Output schema ignored", "무시된 출력 스키마"),
};

export const TITLE_BY_RULE = new Map(Object.entries(RULE_TITLES));
