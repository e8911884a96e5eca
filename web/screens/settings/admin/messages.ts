import { plural } from "../../../i18n/format.ts";
import { localize } from "../../../i18n/locale.ts";
import { t as settings } from "../messages.ts";

export const t = {
  storage: {
    title: settings.storage,
    hint: localize(
      "How full the D1 database is. Files and traces are kept outside it.",
      "D1 데이터베이스의 사용량입니다. 파일과 트레이스는 여기에 포함되지 않습니다.",
    ),
    used: localize(
      (used: string, limit: string) => `${used} of ${limit}`,
      (used, limit) => `${limit} 중 ${used} 사용`,
    ),
    nearlyFull: localize(
      "The database is nearly full. Once it is, nothing more can be saved. Set or lower DIALOGUE_DAYS and AUDIT_DAYS.",
      "데이터베이스가 거의 찼습니다. 가득 차면 더 저장할 수 없습니다. DIALOGUE_DAYS와 AUDIT_DAYS를 설정하거나 줄여 주세요.",
    ),
    keptForEver: localize(
      "Dialogues are kept for ever. The setting DIALOGUE_DAYS deletes old ones.",
      "대화는 기한 없이 보관됩니다. DIALOGUE_DAYS를 설정하면 오래된 대화가 삭제됩니다.",
    ),
    keptFor: localize(
      (days: number) => `A dialogue is deleted ${plural(days, "day")} after its last turn.`,
      (days) => `대화는 마지막 턴으로부터 ${days}일 뒤에 삭제됩니다.`,
    ),
    contents: localize("What fills it", "사용 내역"),
    contentsHint: localize("A figure with ≈ is estimated from a sample.", "≈ 표시는 표본으로 추정한 값입니다."),
    head: [localize("Data", "데이터"), localize("Rows", "행"), localize("Size", "크기")],
    owners: localize("Who stores the most", "가장 많이 저장한 사용자와 팀"),
    ownersHint: localize(
      "What counts towards each one's quota, with files and traces.",
      "파일과 트레이스를 포함해 각자의 할당량에 계산되는 크기입니다.",
    ),
    ownersHead: [localize("Person or team", "사용자 또는 팀"), localize("Size", "크기")],
    team: localize(
      (slug: string) => `Team ${slug}`,
      (slug) => `${slug} 팀`,
    ),
    rest: localize("Indexes, smaller tables and free pages", "인덱스, 작은 테이블, 빈 페이지"),
    tables: new Map([
      ["records", localize("Messages and tool results", "메시지와 도구 결과")],
      ["dialogues", localize("Dialogues", "대화")],
      ["share_records", localize("Shared dialogues", "공유한 대화")],
      ["audit_entries", localize("Audit record", "활동 기록")],
      ["revisions", localize("Servers' revisions", "서버 리비전")],
      ["app_pages", localize("Servers' apps", "서버의 앱")],
      ["catalog_entries", localize("Catalog", "카탈로그")],
      ["storage_items", localize("Sizes for quotas", "할당량 집계")],
      ["search_postings", localize("Search index", "검색 색인")],
      ["search_terms", localize("Search words", "검색어 목록")],
      ["health", localize("Servers' health", "서버 상태")],
      ["health_checks", localize("Health checks", "상태 점검")],
      ["tool_days", localize("Tool usage", "도구 사용량")],
    ]),
  },
  people: settings.people,
  peopleHint: localize(
    "Roles, daily caps, links for those who forgot their password, and deactivating those who leave.",
    "역할과 하루 한도를 정하고, 비밀번호 재설정 링크를 만들고, 떠나는 사용자를 비활성화합니다.",
  ),
  search: localize("Search by name or email", "이름이나 이메일로 검색"),
  nobody: localize("Nobody matches", "일치하는 사용자가 없습니다"),
  you: localize("(you)", "(나)"),
  joined: localize(
    (when: string) => `Joined ${when}`,
    (when) => `${when} 가입`,
  ),
  edit: localize("Edit", "수정"),
  save: localize("Save", "저장"),
  role: localize("Role", "역할"),
  roleHint: localize(
    "A reviewer decides what is published. An admin also manages people.",
    "심사자는 공개 여부를 결정하고, 관리자는 사용자도 관리합니다.",
  ),
  cap: localize("Daily token cap", "하루 토큰 한도"),
  capHint: localize(
    "On the operator's keys, while RATE_LIMITS is on. Leave this empty for the deployment's default.",
    "RATE_LIMITS가 켜져 있을 때 운영자 키에 적용됩니다. 비워 두면 기본 한도를 따릅니다.",
  ),
  tokensADay: localize(
    (count: string) => `${count} tokens a day`,
    (count) => `하루 ${count} 토큰`,
  ),
  resetLink: localize("Make a reset link", "재설정 링크 만들기"),
  resetHint: localize(
    (time: string) => `Hand over this link yourself. It sets a new password once, until ${time}.`,
    (time) => `이 링크를 직접 전달해 주세요. ${time}까지 한 번, 새 비밀번호를 정할 수 있습니다.`,
  ),
  teams: localize("Teams", "팀"),
  address: localize("Email address", "이메일 주소"),
  addressHint: localize(
    "Mark it as verified only if you know that this account is theirs. They can then sign in to it through a provider.",
    "그 사람의 계정이 확실할 때만 확인된 주소로 표시해 주세요. 그러면 로그인 제공자를 통해 이 계정에 로그인할 수 있습니다.",
  ),
  deactivate: localize("Deactivate", "비활성화"),
  deactivateTitle: localize(
    (name: string) => `Deactivate ${name}?`,
    (name) => `${name} 님을 비활성화할까요?`,
  ),
  deactivateHint: localize(
    "Their sessions, tokens, clients and links stop working at once. Their data, their published servers and what they made for a team stay.",
    "세션, 토큰, 클라이언트, 링크가 즉시 차단됩니다. 데이터와 공개한 서버, 팀을 위해 만든 것은 그대로 남습니다.",
  ),
  activate: localize("Activate", "활성화"),
  activateTitle: localize(
    (name: string) => `Activate ${name}?`,
    (name) => `${name} 님을 활성화할까요?`,
  ),
  activateHint: localize(
    "Their sessions, tokens and clients work again.",
    "세션, 토큰, 클라이언트를 다시 쓸 수 있게 됩니다.",
  ),
  delete: localize("Delete", "삭제"),
  deleteTitle: localize(
    (name: string) => `Delete ${name}?`,
    (name) => `${name} 님을 삭제할까요?`,
  ),
  deleteHint: localize(
    "Their dialogues, keys and tokens are deleted for good. Their servers go to the new owner, except linked ones. Team tokens and shared credentials go on working.",
    "대화, 키, 토큰이 영구히 삭제됩니다. 링크한 서버를 제외한 서버는 새 소유자에게 넘어갑니다. 팀 토큰과 공유 인증 정보는 계속 동작합니다.",
  ),
  deleteServers: localize("Nobody: delete their unpublished servers", "없음: 공개되지 않은 서버 삭제"),
  holdings: localize("Holdings", "보유 항목"),
  holdingsHint: localize(
    "All that this person owns, or has made for a team. Hand it over or revoke it before you delete them.",
    "이 사용자가 소유하거나 팀을 위해 만든 모든 것입니다. 삭제하기 전에 넘겨주거나 폐기하세요.",
  ),
  allPeople: localize("All people", "모든 사용자"),
  none: localize("None", "없음"),
  servers: localize("Servers", "서버"),
  linked: localize(
    "Linked from their own machine, so it cannot be transferred",
    "개인 컴퓨터에서 링크한 서버여서 이전할 수 없습니다",
  ),
  lastOwner: localize("Its last owner", "마지막 소유자"),
  nameOwner: localize("Name another owner", "다른 소유자 지정"),
  madeTokens: localize("Team tokens that they made", "이 사용자가 만든 팀 토큰"),
  madeTokensHint: localize(
    "These belong to their teams and go on working. Revoke one that this person may have kept a copy of.",
    "팀의 것이어서 계속 동작합니다. 이 사용자가 사본을 가지고 있을 수 있는 토큰은 폐기하세요.",
  ),
  storedCredentials: localize("Shared credentials that they stored", "이 사용자가 저장한 공유 인증 정보"),
  storedCredentialsHint: localize(
    "These go on working too, unless they are of this person's own account at the server. A team's owner can replace them.",
    "서버에 있는 이 사용자의 개인 계정에 묶인 것이 아니라면 계속 동작합니다. 팀 소유자가 교체할 수 있습니다.",
  ),
  addedWebhooks: localize("Webhooks that they added", "추가한 웹훅"),
  addedWebhooksHint: localize(
    "These go on sending the audit record. Delete any whose address is this person's own.",
    "활동 기록을 계속 보냅니다. 이 사용자의 개인 주소로 보내는 웹훅은 삭제하세요.",
  ),
  personal: localize("For their own use", "개인용 항목"),
  personalHint: localize(
    "Nobody else can see or take over these. Deactivating stops them, and deleting erases them.",
    "다른 사람이 보거나 넘겨받을 수 없습니다. 비활성화하면 멈추고, 삭제하면 지워집니다.",
  ),
  counted: {
    toolboxes: localize("Toolboxes", "도구함"),
    tokens: localize("API tokens", "API 토큰"),
    clients: localize("Gateway clients", "게이트웨이 클라이언트"),
  },

  invitations: settings.invitations,
  invitationsHint: localize(
    "Each link admits one person. Madang sends no mail, so hand it over yourself.",
    "링크 하나로 한 명이 가입합니다. 마당은 메일을 보내지 않으니 직접 전달해 주세요.",
  ),
  signUpIs: {
    open: localize(
      "SIGNUP is open, so anyone can join without an invitation.",
      "SIGNUP이 open이어서 초대 없이도 누구나 가입할 수 있습니다.",
    ),
    sso: localize(
      "SIGNUP is sso, so an invited person must sign up through a provider too.",
      "SIGNUP이 sso여서 초대받은 사람도 로그인 제공자를 통해 가입해야 합니다.",
    ),
    closed: localize(
      "SIGNUP is closed, so invitations do not work.",
      "SIGNUP이 closed여서 초대로도 가입할 수 없습니다.",
    ),
  },
  note: localize("Note", "메모"),
  noteHint: localize("Who it is for", "누구를 위한 초대인지"),
  days: localize("Days valid", "유효 일수"),
  invite: localize("Invite", "초대"),
  copyNow: localize("Copy this link now. It is not shown again.", "지금 링크를 복사하세요. 다시 표시하지 않습니다."),
  noInvitations: localize("There are no invitations", "초대가 없습니다"),
  noNote: localize("Without a note", "메모 없음"),
  used: localize("Used", "사용됨"),
  expired: localize("Expired", "만료됨"),
  made: localize(
    (when: string) => `Created ${when}`,
    (when) => `${when} 생성`,
  ),
  expires: localize(
    (when: string) => `Expires ${when}`,
    (when) => `${when} 만료`,
  ),
  withdraw: localize("Withdraw", "철회"),
  withdrawTitle: localize("Withdraw this invitation?", "이 초대를 철회할까요?"),
  withdrawHint: localize("Its link stops working at once.", "링크가 즉시 무효가 됩니다."),

  deployment: settings.deployment,
  deploymentHint: localize("The model tokens that everyone spent.", "모든 사용자가 쓴 모델 토큰입니다."),
  spenders: localize("Who spent most on the operator's keys", "운영자 키를 많이 쓴 사용자"),
  person: localize("Person", "사용자"),
  deletedUser: localize("A deleted account", "삭제된 계정"),
  defaultCap: localize(
    (count: string) => `Each may spend ${count} tokens a day, unless People gives them another cap.`,
    (count) => `따로 정하지 않은 사용자의 하루 한도는 ${count} 토큰입니다.`,
  ),
  limitsOff: localize("No cap applies while RATE_LIMITS is off.", "RATE_LIMITS가 꺼져 있어 한도가 적용되지 않습니다."),
};
