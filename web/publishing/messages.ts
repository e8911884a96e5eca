import { localize } from "../i18n/locale.ts";
import type { PublicationStatus } from "./publication-status.ts";

export const NEXT_STEPS: Record<PublicationStatus, string> = {
  linked: localize(
    "It runs on your machine through madang link. To publish it, deploy it and change its URL.",
    "madang link로 내 컴퓨터에서 실행 중입니다. 공개하려면 배포한 뒤 URL을 바꾸세요.",
  ),
  unlinked: localize(
    "Its link is closed. Run madang link again to bring it back.",
    "링크가 닫혔습니다. madang link를 다시 실행하면 연결됩니다.",
  ),
  pending: localize("Waiting for a reviewer.", "심사를 기다리고 있습니다."),
  pending_older: localize(
    "An older revision is waiting for a reviewer. Ask again to send the latest in its place.",
    "이전 리비전이 심사를 기다리고 있습니다. 다시 요청하면 최신 리비전으로 바뀝니다.",
  ),
  suspended: localize(
    "A reviewer took it out of the market. Fix the cause, then ask for review.",
    "심사자가 마켓에서 내렸습니다. 원인을 고친 뒤 심사를 요청하세요.",
  ),
  unconnected: localize(
    "Connect to it with your own credentials, so that its tools can be listed.",
    "도구 목록을 받을 수 있도록 내 인증 정보로 연결하세요.",
  ),
  blocked: localize(
    "The checks found errors that block a review. Fix them on the server, then refresh.",
    "자동 검사 오류 때문에 심사를 요청할 수 없습니다. 서버에서 고친 뒤 새로 불러오세요.",
  ),
  rejected: localize(
    "This revision was rejected. Change what the note asks for, then ask again.",
    "이 리비전은 반려되었습니다. 의견을 반영한 뒤 다시 요청하세요.",
  ),
  drifted: localize(
    "The server has changed since its tools were listed. Refresh to see how.",
    "도구 목록을 받은 뒤 서버가 바뀌었습니다. 새로 불러와서 확인하세요.",
  ),
  team_draft: localize(
    "Only its team can use it. Ask for review to publish it.",
    "소유 팀만 쓸 수 있습니다. 공개하려면 심사를 요청하세요.",
  ),
  draft: localize(
    "Only you can use it. Ask for review to publish it.",
    "나만 쓸 수 있습니다. 공개하려면 심사를 요청하세요.",
  ),
  changed: localize(
    "Others still get the approved revision. Ask for review to publish your changes.",
    "다른 사용자는 아직 승인된 리비전을 씁니다. 변경 내용을 공개하려면 심사를 요청하세요.",
  ),
  offline: localize(
    "It did not answer the last check. Refresh to learn why.",
    "마지막 점검에 응답하지 않았습니다. 새로 불러오면 원인을 알 수 있습니다.",
  ),
  current: localize("Its users get the latest revision.", "사용자는 최신 리비전을 씁니다."),
};

/** The labels of the badge beside the server's status, for the publication statuses that add something to it. */
const badges: Partial<Record<PublicationStatus, string>> = {
  linked: localize("Linked", "링크됨"),
  unlinked: localize("Link offline", "링크 오프라인"),
  pending: localize("In review", "심사 중"),
  pending_older: localize("In review", "심사 중"),
  unconnected: localize("Not connected", "연결 필요"),
  blocked: localize("Checks failed", "검사 오류"),
  rejected: localize("Rejected", "반려됨"),
  drifted: localize("Server changed", "서버 변경됨"),
  changed: localize("Unpublished changes", "미공개 변경"),
  offline: localize("Offline", "오프라인"),
};

export const t = {
  keyToReplace: localize("Key to replace", "키 교체 필요"),
  badges,
  reviewersNote: localize("The reviewer's note", "심사자 의견"),

  ask: localize("Ask for review", "심사 요청"),
  withdraw: localize("Withdraw the request", "요청 철회"),

  reinstate: localize("Reinstate", "정지 해제"),
  reinstateTitle: localize(
    (name: string) => `Reinstate ${name}?`,
    (name) => `${name} 정지를 해제할까요?`,
  ),
  reinstateHint: localize(
    "Reinstating publishes its approved revision again.",
    "해제하면 승인된 리비전이 다시 공개됩니다.",
  ),

  log: localize("Log", "기록"),
  emptyLog: localize("No review has been asked for yet", "아직 심사 기록이 없습니다"),
  deletedAccount: localize("A deleted account", "삭제된 계정"),
  actions: {
    requested: localize("Review asked for", "심사 요청"),
    withdrawn: localize("Withdrawn", "철회"),
    approved: localize("Approved", "승인"),
    rejected: localize("Rejected", "반려"),
    unpublished: localize("Unpublished", "공개 취소"),
    suspended: localize("Suspended", "정지"),
    reinstated: localize("Reinstated", "정지 해제"),
    deleted: localize("Deleted", "삭제"),
  },
};
