import { localize } from "../i18n/locale.ts";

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
