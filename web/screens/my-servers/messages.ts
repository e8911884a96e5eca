import { formatNumber, plural } from "../../i18n/format.ts";
import { localize } from "../../i18n/locale.ts";

export const t = {
  title: localize("My servers", "내 서버"),
  description: localize("Where each one stands, and what comes next.", "서버별 현재 상태와 다음 할 일입니다."),
  import: localize("Import a config", "설정 가져오기"),
  register: localize("Register", "등록"),
  empty: localize("You have no servers yet", "아직 등록한 서버가 없습니다"),
  emptyHint: localize(
    "Register one by its URL, import a client's config, or bring a local one with madang link.",
    "URL로 등록하거나, 클라이언트 설정을 가져오거나, madang link로 로컬 서버를 연결하세요.",
  ),
  calls: localize(
    (count: number) => plural(count, "call"),
    (count) => `호출 ${formatNumber(count)}회`,
  ),
  manage: localize("Manage", "관리"),
};
