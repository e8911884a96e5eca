import { AUDIT_ACTIONS, type AuditAction } from "../../workers/contract/activity/audit-actions.ts";
import { localize } from "./locale.ts";

const ACTION_NAMES: Record<AuditAction, string> = {
  "tool.called": localize("Tool call", "도구 호출"),
  "approval.decided": localize("Approval decided", "호출 승인 결정"),
  "server.registered": localize("Server registered", "서버 등록"),
  "server.changed": localize("Server changed", "서버 변경"),
  "server.transferred": localize("Server transferred", "서버 이전"),
  "server.access_changed": localize("Server's access changed", "서버 접근 범위 변경"),
  "server.unpublished": localize("Server unpublished", "서버 공개 취소"),
  "server.suspended": localize("Server suspended", "서버 정지"),
  "server.reinstated": localize("Server reinstated", "서버 정지 해제"),
  "server.deleted": localize("Server deleted", "서버 삭제"),
  "server.drifted": localize("Server changed since its review", "심사 이후 서버가 달라짐"),
  "server.offline": localize("Server went offline", "서버 오프라인"),
  "review.requested": localize("Review requested", "심사 요청"),
  "review.withdrawn": localize("Review withdrawn", "심사 요청 철회"),
  "review.decided": localize("Review decided", "심사 결정"),
  "review.trial_started": localize("Trial started", "시험 사용 시작"),
  "review.trial_ended": localize("Trial ended", "시험 사용 종료"),
  "toolbox.created": localize("Toolbox made", "도구함 생성"),
  "toolbox.changed": localize("Toolbox changed", "도구함 변경"),
  "toolbox.deleted": localize("Toolbox deleted", "도구함 삭제"),
  "toolbox.server_added": localize("Added to a toolbox", "도구함에 추가"),
  "toolbox.server_removed": localize("Removed from a toolbox", "도구함에서 제거"),
  "toolbox.rules_changed": localize("Rules changed", "규칙 변경"),
  "credential.saved": localize("Credential saved", "인증 정보 저장"),
  "credential.erased": localize("Credential erased", "인증 정보 삭제"),
  "model_key.saved": localize("Model key saved", "모델 키 저장"),
  "model_key.deleted": localize("Model key deleted", "모델 키 삭제"),
  "token.created": localize("Token made", "토큰 발급"),
  "token.revoked": localize("Token revoked", "토큰 폐기"),
  "client.authorized": localize("Client authorized", "클라이언트 허용"),
  "client.revoked": localize("Client revoked", "클라이언트 허용 취소"),
  "share.created": localize("Dialogue shared", "대화 공유"),
  "share.revoked": localize("Share revoked", "공유 링크 폐기"),
  "team.created": localize("Team made", "팀 생성"),
  "team.changed": localize("Team changed", "팀 변경"),
  "team.deleted": localize("Team deleted", "팀 삭제"),
  "team.member_added": localize("Member added", "구성원 추가"),
  "team.member_changed": localize("Member's role changed", "구성원 역할 변경"),
  "team.member_removed": localize("Member removed", "구성원 제외"),
  "user.signed_up": localize("Sign-up", "가입"),
  "user.signed_in": localize("Sign-in", "로그인"),
  "user.password_changed": localize("Password changed", "비밀번호 변경"),
  "user.reset_link_created": localize("Reset link made", "재설정 링크 발급"),
  "user.role_changed": localize("Role changed", "역할 변경"),
  "user.changed": localize("Account changed", "계정 설정 변경"),
  "user.deactivated": localize("Account deactivated", "계정 비활성화"),
  "user.reactivated": localize("Account reactivated", "계정 다시 활성화"),
  "user.deleted": localize("Account deleted", "계정 삭제"),
  "invitation.created": localize("Invitation made", "초대 생성"),
  "invitation.withdrawn": localize("Invitation withdrawn", "초대 철회"),
  "source.added": localize("Catalog source added", "카탈로그 소스 추가"),
  "backup.started": localize("Backup started", "백업 시작"),
  "backup.restored": localize("Backup restored", "백업 복원"),
  "source.removed": localize("Catalog source removed", "카탈로그 소스 제거"),
  "webhook.created": localize("Webhook added", "웹훅 추가"),
  "webhook.deleted": localize("Webhook deleted", "웹훅 삭제"),
};

export function findAction(name: string): AuditAction | undefined {
  return AUDIT_ACTIONS.find((action) => action === name);
}

/** Words an action of the audit record. One that a newer Madang wrote is shown as it is. */
export function actionName(name: string): string {
  const action = findAction(name);
  return action ? ACTION_NAMES[action] : name;
}
