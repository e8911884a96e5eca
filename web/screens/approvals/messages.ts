import { localize } from "../../i18n/locale.ts";

export const t = {
  title: localize("Approvals", "승인 요청"),
  description: localize(
    "Calls that your MCP clients want to make through the gateway.",
    "MCP 클라이언트가 게이트웨이로 실행하려는 호출입니다.",
  ),
  empty: localize("No call is waiting", "기다리는 호출이 없습니다"),
  emptyHint: localize(
    "A write waits here when its toolbox has Madang approve writes.",
    "쓰기 승인 주체가 마당인 도구함의 쓰기 호출이 여기에서 기다립니다.",
  ),
  callTitle: localize("Approve a call", "호출 승인"),
  tool: localize("Tool", "도구"),
  server: localize("Server", "서버"),
  toolbox: localize("Toolbox", "도구함"),
  clientTypes: {
    token: localize("Asked by the token", "요청한 토큰"),
    client: localize("Asked by a client that calls itself", "요청한 클라이언트가 밝힌 이름"),
  },
  expires: localize("Expires", "만료"),
  arguments: localize("Arguments", "인수"),
  repeat: localize(
    "The same call was just approved and sent. Approving this runs it another time.",
    "같은 호출이 방금 승인되어 전송되었습니다. 승인하면 한 번 더 실행됩니다.",
  ),
  meaning: localize(
    "Approving lets this client run this call once, with exactly these arguments.",
    "승인하면 이 클라이언트가 이 인수 그대로 한 번만 실행할 수 있습니다.",
  ),
  approve: localize("Approve", "승인"),
  deny: localize("Deny", "거부"),
  outcomes: {
    approved: localize(
      "Approved. It runs when the client makes the call again. If the client has stopped, tell it to go on.",
      "승인했습니다. 클라이언트가 다시 호출하면 실행됩니다. 클라이언트가 멈춰 있다면 계속하라고 알려 주세요.",
    ),
    used: localize(
      "Approved, and the client has made the call. Its result goes to the client.",
      "승인되어 클라이언트가 호출했습니다. 결과는 클라이언트로 전달됩니다.",
    ),
    denied: localize("Denied. The call did not run.", "거부했습니다. 호출은 실행되지 않았습니다."),
    expired: localize(
      "Expired. The call did not run. Have the client make it again.",
      "만료되어 실행되지 않았습니다. 클라이언트에서 다시 호출해 주세요.",
    ),
  },
  all: localize("All waiting calls", "기다리는 호출 모두 보기"),
};
