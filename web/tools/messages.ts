import { say } from "../i18n/locale.ts";

export const t = {
  readOnly: say("Read-only", "읽기 전용"),
  destructive: say("Destructive", "파괴적"),
  required: say("required", "필수"),
  default: say("default", "기본값"),
  noParameters: say("This takes no parameters.", "매개변수가 없습니다."),
  editAs: say("Edit as", "편집 방식"),
  form: say("Form", "양식"),
  argumentsJson: say("Arguments as JSON", "JSON 인수"),
  notJson: say("This is not valid JSON.", "올바른 JSON이 아닙니다."),
  notObject: say("The arguments must be a JSON object.", "인수는 JSON 객체여야 합니다."),
  notWhole: say("Enter a whole number.", "정수를 입력해 주세요."),
  unset: say("Not set", "지정 안 함"),
  add: say(
    (name: string) => `Add ${name}`,
    (name) => `${name} 추가`,
  ),
  addItem: say("Add an item", "항목 추가"),
  remove: say(
    (name: string) => `Remove ${name}`,
    (name) => `${name} 삭제`,
  ),
  alsoSent: say(
    (names: string) => `Also sent, and editable as JSON: ${names}`,
    (names) => `함께 전송됩니다(JSON에서 편집): ${names}`,
  ),
  noContent: say("The result is empty.", "결과가 비어 있습니다."),
  structured: say("Structured content", "구조화된 결과"),
  image: say("Image from the server", "서버가 보낸 이미지"),
  download: say("Download", "내려받기"),
};
