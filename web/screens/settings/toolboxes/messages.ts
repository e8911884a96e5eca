import { localize } from "../../../i18n/locale.ts";

export const toolboxes = {
  secondHint: localize("Keep work and home apart?", "업무용과 개인용을 나누고 싶다면"),
  makeSecond: localize("Make another toolbox", "도구함 하나 더 만들기"),
  create: localize("New toolbox", "새 도구함"),
  createHint: localize(
    "It has its own servers, rules and gateway URL. Your keys and sign-ins work in all of your toolboxes.",
    "서버와 규칙, 게이트웨이 URL을 따로 가집니다. 키와 로그인은 내 모든 도구함에서 함께 씁니다.",
  ),
  createForTeamHint: localize(
    "The team's owners choose its servers and rules, and its members use it.",
    "팀 소유자가 서버와 규칙을 정하고, 구성원이 사용합니다.",
  ),
  slug: localize("Slug", "슬러그"),
  slugHint: localize(
    (url: string) => `It never changes, because it is part of the URL: ${url}`,
    (url) => `URL에 들어가므로 나중에 바꿀 수 없습니다: ${url}`,
  ),
  name: localize("Name", "이름"),
  nameHint: localize("Leave this empty to use the slug.", "비워 두면 슬러그를 이름으로 씁니다."),
  confirmCreate: localize("Create", "만들기"),
  connect: localize("Connect a client", "클라이언트 연결"),
  rename: localize("Rename", "이름 바꾸기"),
  renameTitle: localize("Rename this toolbox", "도구함 이름 바꾸기"),
  renameHint: localize("Its URL stays the same.", "URL은 바뀌지 않습니다."),
  save: localize("Save", "저장"),
  delete: localize("Delete", "삭제"),
  deleteTitle: localize(
    (name: string) => `Delete the toolbox ${name}?`,
    (name) => `${name} 도구함을 삭제할까요?`,
  ),
  deleteHint: localize(
    "Its rules are erased, and its tokens and clients stop working at once. Your credentials are erased for servers that no other toolbox has. Its dialogues stay, and go on once you give them another toolbox.",
    "규칙을 지우고, 이 도구함의 토큰과 클라이언트를 즉시 폐기합니다. 다른 도구함에 없는 서버의 인증 정보도 지웁니다. 대화는 남으며, 다른 도구함을 선택하면 이어 갈 수 있습니다.",
  ),
  deleteForTeamHint: localize(
    "Its rules are erased, and the tokens and clients of the team and its members stop working at once. Shared credentials are erased for servers that no other toolbox of the team has.",
    "규칙을 지우고, 팀과 구성원이 이 도구함에 쓰던 토큰과 클라이언트를 즉시 폐기합니다. 팀의 다른 도구함에 없는 서버의 공유 인증 정보도 지웁니다.",
  ),
};

export const sharing = {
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
