import { localize } from "../i18n/locale.ts";

export const t = {
  loading: localize("Loading…", "불러오는 중…"),
  retry: localize("Try again", "다시 시도"),
  seeQuota: localize("See what to delete", "삭제할 항목 보기"),
  more: localize("Show more", "더 보기"),
  close: localize("Close", "닫기"),
  cancel: localize("Cancel", "취소"),
  discard: localize("Discard changes", "변경 내용 버리기"),
  fieldsRefused: localize("Some of what you entered was not accepted.", "입력한 내용 중에 고쳐야 할 항목이 있습니다."),
  copy: localize("Copy", "복사"),
  copied: localize("Copied", "복사했습니다"),
  copyFailed: localize("The browser did not allow copying.", "브라우저가 복사를 허용하지 않았습니다."),
  showAll: localize(
    (count: string) => `Show all ${count} characters`,
    (count) => `${count}자 모두 보기`,
  ),
};
