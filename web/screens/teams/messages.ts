import { plural } from "../../i18n/format.ts";
import { localize } from "../../i18n/locale.ts";

export const t = {
  teams: localize("Teams", "팀"),
  teamsHint: localize(
    "A team owns servers together, and a server can be limited to teams.",
    "팀은 서버를 함께 소유하고, 서버의 사용 범위를 팀으로 제한할 수 있습니다.",
  ),
  noTeams: localize("There are no teams here for you", "속한 팀이 없습니다"),
  noTeamsHint: localize(
    "An admin makes teams, and their owners add people.",
    "팀은 관리자가 만들고, 구성원은 팀 소유자가 추가합니다.",
  ),
  newTeam: localize("New team", "새 팀"),
  create: localize("Create", "만들기"),
  name: localize("Name", "이름"),
  slug: localize("Slug", "슬러그"),
  slugHint: localize(
    "2 to 24 of a-z, 0-9 and -. It never changes.",
    "영문 소문자, 숫자, 하이픈(-)으로 2~24자. 나중에 바꿀 수 없습니다.",
  ),
  group: localize("Group at the identity provider", "로그인 제공자의 그룹"),
  groupHint: localize(
    "Optional. Its people become members at their next sign-in.",
    "선택 사항입니다. 이 그룹에 속한 사람은 다음에 로그인할 때 구성원이 됩니다.",
  ),
  groupIs: localize(
    (group: string) => `Group: ${group}`,
    (group) => `그룹: ${group}`,
  ),
  people: localize(
    (count: number) => plural(count, "member"),
    (count) => `구성원 ${count}명`,
  ),
  noOwner: localize("No owner", "소유자 없음"),
  noOwnerHint: localize(
    "This team has no active owner, so nobody manages its servers. An admin can make someone an owner.",
    "이 팀에는 활성 소유자가 없어 서버를 관리할 사람이 없습니다. 관리자가 소유자를 지정할 수 있습니다.",
  ),

  edit: localize("Edit", "수정"),
  save: localize("Save", "저장"),
  leave: localize("Leave", "나가기"),
  leaveTitle: localize(
    (name: string) => `Leave ${name}?`,
    (name) => `${name} 팀에서 나갈까요?`,
  ),
  leaveHint: localize(
    "You lose access to its servers, and to those that are limited to it.",
    "이 팀의 서버와, 이 팀으로 제한된 서버를 쓸 수 없게 됩니다.",
  ),
  lastOwnerHint: localize(
    "This team has only one active owner. Without one, nobody manages its servers until an admin names another.",
    "이 팀의 활성 소유자는 한 명뿐입니다. 소유자가 없으면 관리자가 새로 지정할 때까지 서버를 관리할 수 없습니다.",
  ),
  delete: localize("Delete", "삭제"),
  deleteRow: localize("Delete this team", "팀 삭제"),
  deleteTitle: localize(
    (name: string) => `Delete ${name}?`,
    (name) => `${name} 팀을 삭제할까요?`,
  ),
  deleteHint: localize(
    "Its toolboxes, shared credentials and tokens are erased. Its members lose access to the servers that are limited to it. A team that owns servers cannot be deleted.",
    "팀의 도구함과 공유 인증 정보, 토큰을 지웁니다. 구성원은 이 팀으로 제한된 서버를 쓸 수 없게 됩니다. 서버를 소유한 팀은 삭제할 수 없습니다.",
  ),
  toolboxes: localize("Toolboxes", "도구함"),
  toolboxesHint: localize(
    "Members use them in chat and at the gateway, with their own credentials or the team's.",
    "구성원이 채팅과 게이트웨이에서 각자의 인증 정보나 팀의 인증 정보로 사용합니다.",
  ),
  noToolboxes: localize("This team has no toolbox", "이 팀에는 도구함이 없습니다"),
  tokens: localize("Team tokens", "팀 토큰"),
  tokensHint: localize(
    "For CI and agents. Each opens one toolbox at the gateway, uses only shared credentials, and outlasts its maker.",
    "CI와 에이전트용입니다. 게이트웨이에서 도구함 하나를 열고, 공유 인증 정보만 사용하며, 만든 사람이 떠나도 계속 동작합니다.",
  ),
  noTokens: localize("This team has no token", "이 팀에는 토큰이 없습니다"),
  madeBy: localize(
    (email: string) => `Made by ${email}`,
    (email) => `만든 사람: ${email}`,
  ),
  madeByDeleted: localize("Made by a deleted account", "삭제된 계정이 만듦"),
  servers: localize("Servers", "서버"),
  noServers: localize("This team has no servers to show", "표시할 서버가 없습니다"),
  noServersHint: localize(
    "An owner of the team registers one for it, or transfers one under Access on its listing.",
    "팀 소유자가 팀 소유로 서버를 등록하거나, 서버의 접근 탭에서 이전할 수 있습니다.",
  ),

  members: localize("Members", "구성원"),
  noMembers: localize("Nobody is in this team yet", "아직 구성원이 없습니다"),
  add: localize("Add someone", "구성원 추가"),
  confirmAdd: localize("Add", "추가"),
  role: localize("Role", "역할"),
  roleHint: localize("An owner manages the team's members and servers.", "소유자는 팀의 구성원과 서버를 관리합니다."),
  changeRole: localize("Change role", "역할 변경"),
  fromGroup: localize("Through the group", "그룹으로 추가됨"),
  remove: localize("Remove", "제외"),
  removeTitle: localize(
    (name: string) => `Remove ${name}?`,
    (name) => `${name} 님을 팀에서 제외할까요?`,
  ),
  removeHint: localize("They lose access to the team's servers at once.", "즉시 팀의 서버를 쓸 수 없게 됩니다."),
  returnsHint: localize(
    "Someone who is in the team's group joins again at their next sign-in.",
    "팀의 그룹에 속한 사람은 다음에 로그인할 때 다시 구성원이 됩니다.",
  ),
};
