/** The reasons of teams, of handing servers over, and of who may use a server. */
export const TEAM_REASONS = {
  team_not_found: {
    code: "not_found",
    en: ['There is no team "{{team}}" here for you.'],
    ko: ["{{team}} 팀이 없거나 볼 권한이 없습니다."],
  },
  too_many_teams: {
    code: "conflict",
    en: ["There are already {{limit}} teams.", "Delete one that is no longer used."],
    ko: ["팀이 이미 {{limit}}개 있습니다.", "쓰지 않는 팀을 삭제해 주세요."],
  },
  team_slug_taken: {
    code: "conflict",
    en: ['Another team has the slug "{{team}}".', "Choose another."],
    ko: ["다른 팀이 사용 중인 슬러그입니다: {{team}}", "다른 슬러그를 입력해 주세요."],
  },
  team_owns_servers: {
    code: "conflict",
    en: ["This team still owns servers.", "Transfer or delete them first."],
    ko: ["이 팀이 소유한 서버가 남아 있습니다.", "먼저 서버를 이전하거나 삭제해 주세요."],
  },
  team_member_required: {
    code: "forbidden",
    en: ["This is for the team's members."],
    ko: ["팀 구성원만 할 수 있습니다."],
  },
  team_owner_required: {
    code: "forbidden",
    en: ["Only the team's owners may do this."],
    ko: ["팀 소유자만 할 수 있습니다."],
  },
  team_group_needs_admin: {
    code: "forbidden",
    en: ["Only an admin changes a team's group."],
    ko: ["팀의 그룹은 관리자만 바꿀 수 있습니다."],
  },
  not_in_team: { code: "not_found", en: ["That person is not in this team."], ko: ["이 팀의 구성원이 아닙니다."] },
  account_not_found: {
    code: "not_found",
    en: ["No account has the address {{email}}.", "Check its spelling, or ask them to sign in once first."],
    ko: ["{{email}} 주소로 가입한 계정이 없습니다.", "철자를 확인하거나, 먼저 한 번 로그인해 달라고 요청해 주세요."],
  },
  email_or_user_id: { en: ["Give either email or userId"], ko: ["이메일과 사용자 ID 중 하나만 지정해 주세요."] },

  // Teams' toolboxes, shared credentials and tokens.
  toolbox_owner_required: {
    code: "forbidden",
    en: ["Only the team's owners change its toolboxes, their rules and their shared credentials.", "Ask one of them."],
    ko: ["팀의 도구함과 그 규칙, 공유 인증 정보는 팀 소유자만 바꿀 수 있습니다.", "팀 소유자에게 요청해 주세요."],
  },
  server_not_for_team: {
    code: "not_found",
    en: [
      "There is no server {{slug}} that the team {{team}} can use.",
      "A team's toolbox takes the team's own servers, and published ones that are open to everyone or to the team.",
    ],
    ko: [
      "{{slug}} 서버가 없거나 {{team}} 팀이 사용할 수 없습니다.",
      "팀 도구함에는 팀이 소유한 서버와, 모두에게 또는 이 팀에 공개된 서버를 담을 수 있습니다.",
    ],
  },
  shared_needs_team_toolbox: {
    en: ["Only a team's toolbox can share a credential"],
    ko: ["인증 정보는 팀 도구함에서만 공유할 수 있습니다."],
  },
  shared_credential_needed: {
    code: "auth_required",
    en: [
      "{{server}} uses the credential that the team {{team}} shares, which is missing or was refused.",
      "Connect it again. The whole team will use what you connect.",
    ],
    ko: [
      "{{server}} 서버는 {{team}} 팀의 공유 인증 정보를 쓰는데, 그 정보가 없거나 거부되었습니다.",
      "다시 연결해 주세요. 연결한 인증 정보는 팀 전체가 사용합니다.",
    ],
  },
  shared_credential_needs_owner: {
    code: "auth_required",
    en: [
      "{{server}} uses the credential that the team {{team}} shares, which is missing or was refused.",
      "Ask one of the team's owners to connect it again.",
    ],
    ko: [
      "{{server}} 서버는 {{team}} 팀의 공유 인증 정보를 쓰는데, 그 정보가 없거나 거부되었습니다.",
      "팀 소유자에게 다시 연결해 달라고 요청해 주세요.",
    ],
  },
  team_token_has_no_credential: {
    code: "auth_required",
    en: [
      "{{server}} uses each member's own credential in this toolbox, and a team's token has none.",
      "An owner of the team {{team}} can share a credential for it.",
    ],
    ko: [
      "이 도구함에서 {{server}} 서버는 구성원 각자의 인증 정보를 쓰는데, 팀 토큰에는 인증 정보가 없습니다.",
      "{{team}} 팀의 소유자가 인증 정보를 공유하면 쓸 수 있습니다.",
    ],
  },
  shared_credential_not_found: {
    code: "not_found",
    en: ["This team shares no credential for {{slug}}."],
    ko: ["이 팀에는 {{slug}} 서버의 공유 인증 정보가 없습니다."],
  },
  toolbox_of_other_team: { en: ["Name a toolbox of the team {{team}}"], ko: ["{{team}} 팀의 도구함을 지정해 주세요."] },
  too_many_team_tokens: {
    code: "conflict",
    en: ["This team has reached the limit of {{limit}} tokens.", "Revoke one that it no longer uses."],
    ko: ["팀 토큰은 {{limit}}개까지만 만들 수 있습니다.", "쓰지 않는 토큰을 폐기해 주세요."],
  },

  // Handing servers over.
  team_or_email: { en: ["Give either team or email"], ko: ["팀과 이메일 중 하나만 지정해 주세요."] },
  transfer_to_person_needs_admin: {
    code: "forbidden",
    en: ["Only an admin gives a server to a person.", "Give it to a team that you own, or ask an admin."],
    ko: [
      "개인에게 서버를 이전하는 것은 관리자만 할 수 있습니다.",
      "내가 소유한 팀으로 이전하거나 관리자에게 요청해 주세요.",
    ],
  },
  new_owner_deactivated: {
    code: "conflict",
    en: ["{{email}} is deactivated, and could not manage a server.", "Choose someone else, or a team."],
    ko: ["{{email}} 계정은 비활성화되어 있어 서버를 관리할 수 없습니다.", "다른 사용자나 팀을 선택해 주세요."],
  },
  new_owner_is_deleted_user: {
    en: ["Name someone other than the user who is being deleted"],
    ko: ["삭제할 사용자가 아닌 다른 사용자를 지정해 주세요."],
  },
  linked_server_untransferable: {
    code: "conflict",
    en: [
      "A linked server runs on somebody's own machine, so it cannot be transferred.",
      "Deploy it, and change its URL here.",
    ],
    ko: [
      "링크한 서버는 개인 컴퓨터에서 실행되므로 이전할 수 없습니다.",
      "서버를 배포한 뒤 여기에서 URL을 바꿔 주세요.",
    ],
  },
  sample_untransferable: {
    code: "conflict",
    en: ["A sample comes with Madang, so it cannot be transferred."],
    ko: ["샘플 서버는 마당에 포함된 것이어서 이전할 수 없습니다."],
  },
  user_owns_published_servers: {
    code: "conflict",
    en: [
      "This user owns published servers ({{count}}), which others may be using.",
      "Name a team or a person to take them over.",
    ],
    ko: [
      "이 사용자는 공개된 서버를 {{count}}개 소유하고 있고, 다른 사람이 쓰고 있을 수 있습니다.",
      "서버를 넘겨받을 팀이나 사용자를 지정해 주세요.",
    ],
  },

  // Limited servers.
  unknown_teams: { en: ["There is no team {{teams}}"], ko: ["없는 팀입니다: {{teams}}"] },
  access_ended: {
    code: "endpoint_not_found",
    en: ["You can no longer use {{server}}, so the call was not sent.", "Do not try again."],
    ko: ["{{server}} 서버를 더 이상 쓸 수 없어 호출을 보내지 않았습니다.", "다시 시도해도 실행되지 않습니다."],
  },
  shared_tasks_unlisted: {
    code: "endpoint_not_found",
    en: ["Tasks are not listed with a team's shared credential.", "Ask about a task by its id."],
    ko: ["팀의 공유 인증 정보로는 작업 목록을 볼 수 없습니다.", "작업 ID로 조회하세요."],
  },

  // What an admin is told about someone's access to a server.
  access_as_owner: { en: ["They own the server."], ko: ["서버의 소유자입니다."] },
  access_as_team_owner: {
    en: ["They are an owner of the team {{team}}, which owns the server."],
    ko: ["서버를 소유한 {{team}} 팀의 소유자입니다."],
  },
  access_as_team_member: {
    en: ["They are a member of the team {{team}}, which owns the server."],
    ko: ["서버를 소유한 {{team}} 팀의 구성원입니다."],
  },
  access_as_reviewer: {
    en: ["They are a reviewer, and may try the revision that waits for review."],
    ko: ["심사자여서 심사 대기 중인 리비전을 써 볼 수 있습니다."],
  },
  access_as_anyone: { en: ["The server is published, and open to everyone."], ko: ["모두에게 공개된 서버입니다."] },
  access_through_teams: {
    en: ["They are in a team that the server is limited to: {{teams}}."],
    ko: ["서버 사용이 허용된 팀에 속해 있습니다: {{teams}}"],
  },
  no_access_deactivated: { en: ["Their account is deactivated."], ko: ["비활성화된 계정입니다."] },
  no_access_draft: {
    en: ["The server is a draft, and it is neither theirs nor their team's."],
    ko: ["초안 상태인 서버이고, 본인이나 소속 팀의 서버가 아닙니다."],
  },
  no_access_suspended: { en: ["The server is suspended."], ko: ["정지된 서버입니다."] },
  no_access_outside_teams: {
    en: ["They are in none of the teams that the server is limited to[[: {{teams}}]]."],
    ko: ["서버 사용이 허용된 팀에 속해 있지 않습니다.[[ 허용된 팀: {{teams}}]]"],
  },
} as const;
