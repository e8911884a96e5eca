import { localize } from "../i18n/locale.ts";

export const t = {
  readOnly: localize("Read-only", "읽기 전용"),
  destructive: localize("Destructive", "파괴적"),
  required: localize("required", "필수"),
  default: localize("default", "기본값"),
  noParameters: localize("This takes no parameters.", "매개변수가 없습니다."),
  editAs: localize("Edit as", "편집 방식"),
  form: localize("Form", "양식"),
  argumentsJson: localize("Arguments as JSON", "JSON 인수"),
  notJson: localize("This is not valid JSON.", "올바른 JSON이 아닙니다."),
  notObject: localize("The arguments must be a JSON object.", "인수는 JSON 객체여야 합니다."),
  notWhole: localize("Enter a whole number.", "정수를 입력해 주세요."),
  wouldRound: localize(
    "This browser would round a number this long. Update the browser to send it exactly.",
    "이 브라우저는 이렇게 긴 숫자를 반올림합니다. 정확히 보내려면 브라우저를 업데이트해 주세요.",
  ),
  unset: localize("Not set", "지정 안 함"),
  add: localize(
    (name: string) => `Add ${name}`,
    (name) => `${name} 추가`,
  ),
  addItem: localize("Add an item", "항목 추가"),
  remove: localize(
    (name: string) => `Remove ${name}`,
    (name) => `${name} 삭제`,
  ),
  alsoSent: localize(
    (names: string) => `Also sent, and editable as JSON: ${names}`,
    (names) => `함께 전송됩니다(JSON에서 편집): ${names}`,
  ),
  suggestions: localize("The server's suggestions", "서버가 제안한 값"),
  noContent: localize("The result is empty.", "결과가 비어 있습니다."),
  structured: localize("Structured content", "구조화된 결과"),
  image: localize("Image from the server", "서버가 보낸 이미지"),
  download: localize("Download", "내려받기"),
};
