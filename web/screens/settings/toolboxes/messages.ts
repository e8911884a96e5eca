import { localize } from "../../../i18n/locale.ts";
import { toolboxes } from "../../../toolboxes/messages.ts";

export const teamCredentials = {
  credential: localize("Whose credential", "사용할 인증 정보"),
  modes: { own: localize("Each member's own", "구성원 각자의 것"), shared: localize("Shared by the team", "팀 공유") },
  facts: {
    own: localize("Each member's own credential", "구성원 각자의 인증 정보"),
    shared: localize("Shared credential", "공유 인증 정보"),
  },
  hints: {
    own: localize(
      "Each member connects for themselves. The team's tokens have no credential.",
      "구성원이 각자 연결합니다. 팀 토큰에는 인증 정보가 없습니다.",
    ),
    shared: localize(
      "Members and the team's tokens use one credential, which an owner connects and nobody can read.",
      "소유자가 연결한 인증 정보 하나를 구성원과 팀 토큰이 함께 씁니다. 그 값은 아무도 볼 수 없습니다.",
    ),
  },
  storedBy: localize(
    (email: string) => `Stored by ${email}`,
    (email) => `저장한 사람: ${email}`,
  ),
  disconnectHint: localize(
    "The team's credential is erased. No member or token can use this server through it until an owner connects again.",
    "팀의 인증 정보를 지웁니다. 소유자가 다시 연결할 때까지 구성원과 팀 토큰 모두 이 인증 정보로 서버를 쓸 수 없습니다.",
  ),
  removeHint: localize(
    "The whole team loses it here, with its rules. A shared credential is erased, unless another toolbox of the team has the server.",
    "팀 전체의 도구함에서 규칙과 함께 빠집니다. 팀의 다른 도구함에 이 서버가 없으면 공유 인증 정보도 지웁니다.",
  ),
};

export const connect = {
  title: toolboxes.connect,
  client: localize("Client", "클라이언트"),
  way: localize("How the client signs in", "클라이언트 인증 방식"),
  withToken: localize("Token", "토큰"),
  oauthHint: localize(
    "The client opens Madang and asks for your consent.",
    "클라이언트가 마당을 열어 동의를 요청합니다.",
  ),
  tokenHint: localize(
    "The token opens this toolbox at the gateway, and nothing else.",
    "이 토큰으로는 게이트웨이에서 이 도구함만 쓸 수 있습니다.",
  ),
  copyNow: localize(
    "Copy this now. The token in it is not shown again. You can revoke it under API tokens.",
    "지금 복사하세요. 안에 든 토큰은 다시 표시하지 않습니다. API 토큰에서 폐기할 수 있습니다.",
  ),
  addTo: localize("Add this to", "다음 파일에 추가하세요:"),
  run: localize("Run this in a terminal.", "터미널에서 실행하세요."),
  thenSignIn: localize("Then sign in.", "그다음 로그인하세요."),
};

export const gatewayOptions = {
  title: localize("Options", "옵션"),
  approver: localize("Who approves writes", "쓰기 승인 주체"),
  approvers: { client: localize("The client", "클라이언트"), madang: localize("Madang", "마당") },
  approverHint: localize(
    "Choose Madang for an agent that runs with nobody watching.",
    "지켜보는 사람 없이 실행하는 에이전트라면 마당을 선택하세요.",
  ),
  approverHints: {
    client: localize(
      "Approval is left to the client, also for tools that change things. Tools that you set to always ask are left out.",
      "데이터를 바꾸는 도구도 승인은 클라이언트가 맡습니다. 항상 묻도록 설정한 도구는 빠집니다.",
    ),
    madang: localize(
      "A tool that would ask you in chat waits for your approval in Madang. The client gets a link, and waiting calls show at the top of this app.",
      "채팅에서 먼저 묻는 도구는 마당에서 승인할 때까지 기다립니다. 클라이언트는 링크를 받고, 기다리는 호출은 이 앱 상단에 표시됩니다.",
    ),
  },
  mode: localize("How tools are offered", "도구 제공 방식"),
  modes: { list: localize("As a list", "목록"), search: localize("By search", "검색") },
  modeHints: {
    list: localize("The client gets every tool.", "클라이언트가 모든 도구를 받습니다."),
    search: localize(
      "The client gets three tools, with which it finds and calls the others. This suits a large toolbox.",
      "클라이언트는 도구 세 개만 받고, 그것으로 나머지를 찾아 호출합니다. 큰 도구함에 알맞습니다.",
    ),
  },
  oneServer: localize("One server alone", "서버 하나만 쓰기"),
  oneServerHint: localize(
    "This URL serves one server of the toolbox, under its own names.",
    "이 URL은 도구함의 서버 하나를 원래 이름 그대로 제공합니다.",
  ),
};
