/** Why a request to a server on a user's machine failed. */
export const LINK_REASONS = {
  link_closed: {
    code: "unreachable",
    en: ["This server's link is closed.", "Run madang link again on the machine that has the server."],
    ko: ["이 서버의 링크가 닫혀 있습니다.", "서버가 있는 컴퓨터에서 madang link를 다시 실행해 주세요."],
  },
  link_busy: {
    code: "unreachable",
    en: ["This server's link already has {{limit}} requests open.", "Try again when some have been answered."],
    ko: ["이 서버의 링크가 이미 요청 {{limit}}개를 처리하고 있습니다.", "일부가 끝난 뒤 다시 시도해 주세요."],
  },
  link_broken: {
    code: "unreachable",
    en: ["The link broke before the answer was complete.", "Look at the terminal where madang link runs."],
    ko: ["응답이 끝나기 전에 링크가 끊겼습니다.", "madang link를 실행 중인 터미널을 확인해 주세요."],
  },
  link_request_cancelled: {
    code: "unreachable",
    en: ["The request was cancelled.", "Send it again."],
    ko: ["요청이 취소되었습니다.", "다시 보내 주세요."],
  },
  link_answer_missing: {
    code: "protocol_error",
    en: ["The link sent no answer.", "Update the madang command."],
    ko: ["링크가 응답을 보내지 않았습니다.", "madang 명령을 업데이트해 주세요."],
  },
  linked_server_slow: {
    code: "timeout",
    en: ["The linked server took too long.", "Look at its log."],
    ko: ["링크한 서버가 너무 오래 걸렸습니다.", "서버 로그를 확인해 주세요."],
  },
  linked_answer_too_large: {
    code: "response_too_large",
    en: ["The answer is too large.", "Have the server send less."],
    ko: ["응답이 너무 큽니다.", "서버가 보내는 양을 줄여 주세요."],
  },
  linked_server_down: {
    code: "unreachable",
    en: ["The linked server does not answer.", "Start it on the machine where madang link runs."],
    ko: ["링크한 서버가 응답하지 않습니다.", "madang link를 실행한 컴퓨터에서 서버를 시작해 주세요."],
  },
  linked_server_wants_credentials: {
    code: "unreachable",
    en: ["The linked server wants credentials.", 'Give them to madang link, as --header "Name: value".'],
    ko: ["링크한 서버가 인증을 요구합니다.", 'madang link에 --header "이름: 값" 형태로 인증 정보를 전달해 주세요.'],
  },
  linked_server_redirects: {
    code: "unreachable",
    en: ["The linked server redirects elsewhere.", "Link the address that it redirects to."],
    ko: ["링크한 서버가 다른 곳으로 리디렉션합니다.", "리디렉션되는 주소를 링크해 주세요."],
  },
  linked_server_failed: {
    code: "unreachable",
    en: ["The linked server broke off its answer.", "Look at the terminal where madang link runs."],
    ko: ["링크한 서버가 응답을 끝내지 못했습니다.", "madang link를 실행 중인 터미널을 확인해 주세요."],
  },
} as const;
