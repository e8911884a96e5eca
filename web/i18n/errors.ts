import type { ErrorCode } from "../../workers/contract/errors.ts";
import type { TurnError } from "../../workers/contract/events.ts";
import { locale } from "./locale.ts";

type ErrorText = [message: string, hint?: string];

/** The Korean text of each error code: the cause, and what to do about it. */
const KOREAN_BY_CODE: Record<ErrorCode | TurnError["code"], Required<ErrorText>> = {
  invalid_request: ["입력한 내용이 올바르지 않습니다.", "값의 형식과 길이를 확인해 주세요."],
  unauthenticated: ["로그인이 필요합니다.", "다시 로그인해 주세요."],
  forbidden: ["이 작업은 허용되지 않습니다.", "권한이 필요하면 관리자에게 문의해 주세요."],
  not_found: ["찾을 수 없습니다.", "삭제되었거나 볼 권한이 없을 수 있습니다."],
  conflict: [
    "현재 상태에서는 처리할 수 없습니다.",
    "이미 있는 이름이거나 그사이 상태가 바뀌었을 수 있습니다. 확인한 뒤 다시 시도해 주세요.",
  ],
  checks_failed: ["자동 검사를 통과하지 못했습니다.", "오류로 표시된 항목을 고친 뒤 다시 요청해 주세요."],
  too_large: ["허용된 크기를 넘었습니다.", "내용을 줄이거나 나눠서 보내 주세요."],
  rate_limited: ["요청이 너무 많습니다.", "잠시 후 다시 시도해 주세요."],
  internal: ["마당에서 오류가 발생했습니다.", "계속되면 운영자에게 알려 주세요."],
  unavailable: ["지금은 마당을 이용할 수 없습니다.", "잠시 후 다시 시도해 주세요."],
  invalid_url: ["올바른 URL이 아닙니다.", "https://example.com/mcp 형태로 입력해 주세요."],
  forbidden_address: ["접속이 허용되지 않는 주소입니다.", "공개된 https 주소를 입력해 주세요."],
  unreachable: ["서버에 접속할 수 없습니다.", "서버가 실행 중인지, 호스트와 포트가 맞는지 확인해 주세요."],
  timeout: ["서버가 제시간에 응답하지 않았습니다.", "서버 로그를 확인한 뒤 다시 시도해 주세요."],
  endpoint_not_found: ["이 경로에는 MCP 엔드포인트가 없습니다.", "엔드포인트는 보통 /mcp로 끝납니다."],
  not_mcp: ["서버의 응답이 MCP가 아닙니다.", "웹 페이지가 아닌 MCP 엔드포인트 주소인지 확인해 주세요."],
  auth_required: ["서버가 인증을 요구합니다.", "키를 입력하거나 로그인해 주세요."],
  auth_rejected: ["서버가 인증 정보를 거부했습니다.", "키가 맞는지 확인하거나 다시 연결해 주세요."],
  protocol_error: [
    "서버의 응답이 MCP 규격에 맞지 않습니다.",
    "서버 로그와 MCP SDK 버전을 확인하거나 서버 소유자에게 알려 주세요.",
  ],
  response_too_large: [
    "서버의 응답이 너무 큽니다.",
    "요청 범위를 좁히거나, 서버가 더 작은 응답을 보내도록 고쳐 주세요.",
  ],
  model_auth: ["모델 제공자가 API 키를 거부했습니다.", "키를 확인하거나 다른 모델을 선택해 주세요."],
  model_quota: ["모델 제공자의 사용 한도를 모두 썼습니다.", "결제 상태를 확인하거나 다른 모델을 선택해 주세요."],
  model_overloaded: ["모델에 요청이 몰리고 있습니다.", "잠시 후 다시 시도해 주세요."],
  model_failed: ["모델이 응답하지 못했습니다.", "다시 시도하거나 다른 모델을 선택해 주세요."],
  quota_exceeded: ["오늘의 토큰 한도를 모두 썼습니다.", "내일 다시 시도하거나 설정에서 내 모델 키를 등록해 주세요."],
  recovery_failed: ["중단된 턴을 복구하지 못했습니다.", "다시 시도해 주세요."],
};

/** The Korean text of better-auth's error codes, which the sign-in routes send. */
const KOREAN_BY_REASON: Record<string, ErrorText> = {
  INVALID_EMAIL_OR_PASSWORD: ["이메일 또는 비밀번호가 맞지 않습니다."],
  INVITATION_REQUIRED: ["유효한 초대가 있어야 가입할 수 있습니다.", "관리자에게 새 초대를 요청해 주세요."],
  INVALID_EMAIL: ["올바른 이메일 주소가 아닙니다."],
  INVALID_PASSWORD: ["비밀번호가 맞지 않습니다."],
  INVALID_TOKEN: ["링크가 만료되었거나 올바르지 않습니다."],
  PASSWORD_TOO_SHORT: ["비밀번호가 너무 짧습니다."],
  PASSWORD_TOO_LONG: ["비밀번호가 너무 깁니다."],
  USER_ALREADY_EXISTS_USE_ANOTHER_EMAIL: ["이미 가입된 이메일입니다."],
};

const KOREAN_ERRORS = new Map(Object.entries({ ...KOREAN_BY_CODE, ...KOREAN_BY_REASON }));

/** Anything that can be shown as an error: an `Error`, a failed request, a server's problem or a turn's error. */
export interface DisplayableError {
  message: string;
  code?: string | undefined;
  reason?: string | undefined;
  hint?: string | undefined;
  detail?: string | undefined;
}

interface LocalizedError {
  message: string;
  hint?: string | undefined;
  /** The API's English text, shown under a translation because it names the field, the host or the limit. */
  detail?: string | undefined;
}

export function localizeError({ code = "", reason = "", message, hint, detail }: DisplayableError): LocalizedError {
  const translation = locale === "ko" ? (KOREAN_ERRORS.get(reason) ?? KOREAN_ERRORS.get(code)) : undefined;
  if (!translation) return { message, hint, detail };
  return { message: translation[0], hint: translation[1], detail: hint ? `${message} ${hint}` : message };
}
