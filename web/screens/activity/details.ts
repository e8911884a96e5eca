import type { ConnectionCode } from "../../../workers/contract/errors.ts";
import type { FailureCause } from "../../../workers/contract/protocol/mcp.ts";
import { localize } from "../../i18n/locale.ts";

const FAILURES: Record<FailureCause | ConnectionCode, string> = {
  declined: localize("Declined", "거절함"),
  not_run: localize("Not run", "실행하지 않음"),
  stopped: localize("Stopped", "중지함"),
  outcome_unknown: localize("Outcome unknown", "결과를 알 수 없음"),
  tool_unavailable: localize("Tool unavailable", "쓸 수 없는 도구"),
  invalid_call: localize("Invalid call", "잘못된 호출"),
  too_many_rounds: localize("Too many rounds", "요청 반복 한도 초과"),
  invalid_url: localize("Invalid URL", "잘못된 URL"),
  forbidden_address: localize("Forbidden address", "허용되지 않는 주소"),
  unreachable: localize("Server unreachable", "서버에 연결할 수 없음"),
  timeout: localize("Timed out", "시간 초과"),
  endpoint_not_found: localize("Endpoint not found", "엔드포인트 없음"),
  not_mcp: localize("Not an MCP server", "MCP 서버가 아님"),
  auth_required: localize("Credential needed", "인증 정보 필요"),
  auth_rejected: localize("Credential rejected", "인증 정보 거부됨"),
  protocol_error: localize("Protocol error", "프로토콜 오류"),
  response_too_large: localize("Response too large", "응답이 너무 큼"),
};

const OTHER_DETAILS = {
  not_read_only: localize("Not a read-only tool", "읽기 전용 도구가 아님"),
  input_required: localize("Question unanswered", "질문에 답하지 않음"),
  task: localize("Became a task", "작업으로 전환됨"),
  approve: localize("Approved", "승인"),
  deny: localize("Denied", "거부"),
  reject: localize("Rejected", "반려"),
  given_away: localize("Given away", "다른 소유자에게 넘김"),
  limited: localize("Limited to teams", "팀으로 제한"),
  open: localize("Open to everyone", "모두에게 공개"),
  key: localize("Key", "키"),
  oauth: localize("OAuth sign-in", "OAuth 로그인"),
  api: localize("For the API", "API용"),
  mcp: localize("For the gateway", "게이트웨이용"),
  team: localize("A team's token", "팀 토큰"),
  members: localize("For signed-in people", "로그인한 사용자용"),
  public: localize("For anyone", "누구나"),
  password: localize("With a password", "비밀번호 사용"),
  reset_link: localize("With a reset link", "재설정 링크 사용"),
  wrong_password: localize("Wrong password", "비밀번호 틀림"),
  account_deactivated: localize("Account deactivated", "비활성화된 계정"),
  dailyTokens: localize("Daily tokens", "하루 토큰 한도"),
  emailVerified: localize("Address confirmation", "주소 확인"),
};

const DETAIL_NAMES = new Map(Object.entries({ ...FAILURES, ...OTHER_DETAILS }));

/** Words an audit entry's `detail`. It gives undefined for one that is a name, such as a host's, a role's or a field's. */
export function detailName(detail: string): string | undefined {
  return DETAIL_NAMES.get(detail);
}
