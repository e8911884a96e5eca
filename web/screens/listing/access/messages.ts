import { localize } from "../../../i18n/locale.ts";

export const t = {
  limit: localize("Who may use it", "사용할 수 있는 사람"),
  limitHint: localize(
    "For anyone else a limited server does not exist. Its owner and the team that owns it always have access.",
    "제한된 서버는 그 밖의 사람에게는 보이지 않습니다. 소유자와 소유 팀은 항상 쓸 수 있습니다.",
  ),
  draftHint: localize("This takes effect once the server is published.", "서버가 공개되면 적용됩니다."),
  everyone: localize("Everyone", "모두"),
  onlyTeams: localize("Only some teams", "일부 팀만"),
  teams: localize("Teams", "팀"),
  otherTeams: localize("Other teams", "다른 팀"),
  otherTeamsHint: localize(
    "The slugs of teams that you are not in, with commas between them.",
    "내가 속하지 않은 팀의 슬러그를 쉼표로 구분해 입력합니다.",
  ),
  save: localize("Save", "저장"),
  saved: localize("Saved.", "저장했습니다."),

  ownedBy: localize(
    (name: string) => `Owned by ${name}`,
    (name) => `소유자: ${name}`,
  ),

  why: localize("Check someone's access", "접근 권한 확인"),
  allowed: localize("May use it", "쓸 수 있습니다"),
  refused: localize("May not use it", "쓸 수 없습니다"),
};
