import { localize } from "../i18n/locale.ts";

export const t = {
  owner: localize("Owner", "소유자"),
  me: localize("Me", "나"),
  ownerHint: localize(
    "A team's owners manage what it owns, and its members use it.",
    "팀 소유로 하면 팀의 소유자가 관리하고 구성원이 사용합니다.",
  ),
  newOwner: localize("New owner", "새 소유자"),
  aPerson: localize("A person…", "개인…"),
  email: localize("Email", "이메일"),
  verified: localize("Verified address", "확인된 주소"),
  unverified: localize("Unverified address", "확인되지 않은 주소"),
  unverifiedHint: localize(
    "Anyone can type any address when signing up. Make sure that this account is theirs.",
    "가입할 때는 누구나 아무 주소나 입력할 수 있습니다. 그 사람의 계정이 맞는지 확인해 주세요.",
  ),
  deactivated: localize("Deactivated", "비활성화됨"),
  noAccount: localize("No account has this address.", "이 주소로 가입한 계정이 없습니다."),
  checkFirst: localize(
    "Enter an address, and wait until its account is shown.",
    "이메일을 입력하고 계정이 표시될 때까지 기다려 주세요.",
  ),
};

export const transferring = {
  action: localize("Transfer", "소유권 이전"),
  title: localize(
    (name: string) => `Transfer ${name}`,
    (name) => `${name} 이전`,
  ),
  hint: localize(
    "Its revisions, tests and usage go with it. Its users keep their keys and rules.",
    "리비전, 테스트, 사용 현황도 함께 넘어갑니다. 사용자의 키와 규칙은 그대로 유지됩니다.",
  ),
  choose: localize("Choose…", "선택…"),
};

export const TEAM_ROLES = { owner: localize("Owner", "소유자"), member: localize("Member", "구성원") };
