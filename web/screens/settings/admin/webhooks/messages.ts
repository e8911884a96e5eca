import { plural } from "../../../../i18n/format.ts";
import { localize } from "../../../../i18n/locale.ts";

export const t = {
  title: localize("Webhooks", "웹훅"),
  description: localize(
    "Madang sends each chosen entry of the audit record to a URL, and tries again for a day if that fails.",
    "선택한 활동 기록을 URL로 보냅니다. 실패하면 하루 동안 다시 시도합니다.",
  ),
  url: "URL",
  format: localize("Format", "형식"),
  formats: { standard: "Standard Webhooks", slack: "Slack" },
  actions: localize("Actions to send", "보낼 동작"),
  chosen: (count: number) =>
    count === 0
      ? localize("Every action is sent. Choose some", "모든 동작을 보냅니다. 일부만 고르기")
      : localize(`${plural(count, "action")} chosen`, `동작 ${count}개 선택함`),
  everyAction: localize("Every action", "모든 동작"),
  add: localize("Add a webhook", "웹훅 추가"),
  copySecret: localize(
    "Give this signing secret to the receiver now. Madang will not show it again.",
    "이 서명 키를 지금 수신 서버에 설정해 주세요. 다시 볼 수 없습니다.",
  ),
  empty: localize("No webhooks", "웹훅이 없습니다"),
  test: localize("Test", "테스트"),
  testDelivered: localize("The receiver accepted the test message.", "수신 서버가 테스트 메시지를 받았습니다."),
  testMessage: localize("Test message", "테스트 메시지"),
  delete: localize("Delete", "삭제"),
  deleteTitle: localize("Delete this webhook?", "이 웹훅을 삭제할까요?"),
  deleteHint: localize("Messages that still wait are not sent.", "대기 중인 메시지는 보내지 않습니다."),
  deliveries: localize("Deliveries", "전송 내역"),
  noDeliveries: localize("Nothing has been sent yet.", "아직 보낸 메시지가 없습니다."),
  statuses: {
    pending: localize("Waiting", "대기 중"),
    delivered: localize("Delivered", "전송됨"),
    failed: localize("Failed", "실패"),
  },
  attempts: (count: number) => localize(plural(count, "attempt"), `${count}회 시도`),
  nextAttempt: (time: string) => localize(`Next attempt ${time}`, `다음 시도 ${time}`),
};
