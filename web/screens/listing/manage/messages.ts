import { localize } from "../../../i18n/locale.ts";

export const t = {
  publication: localize("Publication", "공개 상태"),
  openReview: localize("See what the reviewer sees", "심사 화면 보기"),
  sinceApproval: localize("Changes since approval", "승인 이후 변경 내용"),
  findings: localize("Findings", "검사 결과"),
  findingsHint: localize(
    "Errors block a review, and warnings do not. The reviewer sees the same list.",
    "오류가 있으면 심사를 요청할 수 없고, 경고는 괜찮습니다. 심사자도 같은 목록을 봅니다.",
  ),
  edit: localize("Edit", "수정"),
  editHint: localize(
    "A change makes a new revision. Others get it once it is approved.",
    "수정하면 새 리비전이 만들어지고, 승인된 뒤에 다른 사용자에게 적용됩니다.",
  ),
  url: localize("Server URL", "서버 URL"),
  urlHint: localize(
    "After a change of URL or authentication, everyone connects again, you too.",
    "URL이나 인증 방식을 바꾸면 나를 포함한 모든 사용자가 다시 연결해야 합니다.",
  ),
  linkedUrlHint: localize(
    "Leave this empty to keep the link, or enter the URL where you deployed the server.",
    "링크를 유지하려면 비워 두고, 배포했다면 그 URL을 입력하세요.",
  ),
  save: localize("Save changes", "변경 내용 저장"),
  saved: localize(
    (revision: number) => `Saved as revision ${revision}.`,
    (revision) => `저장했습니다 (리비전 ${revision}).`,
  ),
  unpublishRow: localize("Take it out of the market", "마켓에서 내리기"),
  unpublish: localize("Unpublish", "공개 취소"),
  unpublishTitle: localize(
    (name: string) => `Unpublish ${name}?`,
    (name) => `${name} 공개를 취소할까요?`,
  ),
  unpublishHint: localize(
    "Its users lose it at once. It becomes a draft, and needs a review to return.",
    "사용자는 즉시 쓸 수 없게 됩니다. 초안으로 돌아가며, 다시 공개하려면 심사가 필요합니다.",
  ),
  deleteRow: localize("Delete this server", "서버 삭제"),

  isPublished: localize("This server is in the market", "마켓에 공개된 서버입니다"),
  suspend: localize("Suspend", "정지"),
  suspendTitle: localize(
    (name: string) => `Suspend ${name}?`,
    (name) => `${name} 서버를 정지할까요?`,
  ),
  suspendHint: localize(
    "A suspension takes it from its users at once, and rejects its pending review.",
    "정지하면 사용자는 즉시 쓸 수 없고, 대기 중인 심사는 반려됩니다.",
  ),
  note: localize("Note to the owner", "소유자에게 남길 의견"),
};
