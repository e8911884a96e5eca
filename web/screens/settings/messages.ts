import { formatNumber, plural } from "../../i18n/format.ts";
import { localize } from "../../i18n/locale.ts";

export const t = {
  title: localize("Settings", "설정"),
  connections: localize("Connections", "연결"),
  modelKeys: localize("Model keys", "모델 키"),
  tokens: localize("API tokens", "API 토큰"),
  gateway: localize("Gateway", "게이트웨이"),
  shares: localize("Shares", "공유 링크"),
  usage: localize("Usage", "사용량"),
  quota: localize("Quota", "할당량"),
  account: localize("Account", "계정"),
  administration: localize("Administration", "관리"),
  people: localize("People", "사용자"),
  invitations: localize("Invitations", "초대"),
  sources: localize("Catalog sources", "카탈로그 소스"),
  storage: localize("Storage", "저장 공간"),
  webhooks: localize("Webhooks", "웹훅"),
  deployment: localize("Deployment usage", "전체 사용량"),
};

export const ROLES = {
  user: localize("User", "사용자"),
  reviewer: localize("Reviewer", "심사자"),
  admin: localize("Admin", "관리자"),
};

export const connections = {
  title: t.connections,
  description: localize(
    "The servers in your toolbox. Chats and the gateway use those that are enabled.",
    "도구함에 담은 서버입니다. 사용 중인 서버를 채팅과 게이트웨이에서 씁니다.",
  ),
  empty: localize("Your toolbox is empty", "도구함이 비어 있습니다"),
  toMarket: localize("Browse the market", "마켓 둘러보기"),
  check: localize("Check all", "모두 확인"),
  checked: localize(
    (online: number, all: number) => `${online} of ${all} online`,
    (online, all) => `${all}개 중 ${online}개 온라인`,
  ),
  enabled: localize("Enabled", "사용"),
  unavailable: localize("Unavailable", "사용 불가"),
  manage: localize("Permissions and credentials", "권한과 인증 정보"),
  approval: localize("Approval", "승인"),
  approvals: {
    writes: localize("Ask unless read-only", "읽기 전용 외에는 묻기"),
    always: localize("Always ask", "항상 묻기"),
    never: localize("Never ask", "묻지 않기"),
  },
  rules: localize(
    (count: number) => plural(count, "tool rule"),
    (count) => `도구별 규칙 ${formatNumber(count)}개`,
  ),
  rule: { allow: localize("Allow", "허용"), ask: localize("Ask", "묻기"), off: localize("Off", "끄기") },
  ruleFor: localize(
    (tool: string) => `Rule for ${tool}`,
    (tool) => `${tool} 규칙`,
  ),
  byDefault: localize("Default", "기본"),
  inChat: {
    allow: localize("Chat: runs at once", "채팅: 바로 실행"),
    ask: localize("Chat: asks you", "채팅: 먼저 물음"),
    off: localize("Chat: not offered", "채팅: 제공 안 함"),
  },
  atGateway: {
    allow: localize("Gateway: runs without Madang asking", "게이트웨이: 마당이 묻지 않고 실행"),
    ask: localize("Gateway: waits for your approval in Madang", "게이트웨이: 마당에서 승인한 뒤 실행"),
    withheld: localize(
      "Gateway: not offered while the client approves",
      "게이트웨이: 승인 주체가 클라이언트라 제공 안 함",
    ),
    off: localize("Gateway: not offered", "게이트웨이: 제공 안 함"),
  },
  filter: localize("Filter tools", "도구 찾기"),
  replaceKey: localize("Replace key", "키 바꾸기"),
  signInAgain: localize("Sign in again", "다시 로그인"),
  disconnect: localize("Disconnect", "연결 해제"),
  disconnectTitle: localize(
    (name: string) => `Disconnect from ${name}?`,
    (name) => `${name} 연결을 해제할까요?`,
  ),
  disconnectHint: localize(
    "Your key or sign-in is erased at once. The server stays in your toolbox, with its rules.",
    "키나 로그인 정보를 즉시 지웁니다. 서버와 규칙은 도구함에 남습니다.",
  ),
  disconnectEverywhereHint: localize(
    "Your key or sign-in is erased at once, for all of your toolboxes. The server stays, with its rules.",
    "키나 로그인 정보를 내 모든 도구함에서 즉시 지웁니다. 서버와 규칙은 남습니다.",
  ),
  remove: localize("Remove", "제거"),
  removeTitle: localize(
    (name: string) => `Remove ${name} from your toolbox?`,
    (name) => `도구함에서 ${name} 서버를 제거할까요?`,
  ),
  removeHint: localize(
    "Your credentials and rules for it are erased. Your dialogues stay.",
    "이 서버의 인증 정보와 규칙을 지웁니다. 대화는 남습니다.",
  ),
  removeFromOneHint: localize(
    "Its rules in this toolbox are erased. So are your credentials, unless another toolbox has it. Your dialogues stay.",
    "이 도구함의 규칙을 지웁니다. 다른 도구함에 없는 서버라면 인증 정보도 지웁니다. 대화는 남습니다.",
  ),
};

export const modelKeys = {
  title: t.modelKeys,
  description: localize(
    "Chat with models on your own account. No daily cap applies to them.",
    "내 계정의 모델로 채팅합니다. 하루 한도가 적용되지 않습니다.",
  ),
  providers: {
    openai: "OpenAI",
    anthropic: "Anthropic",
    google: "Google",
    compatible: localize("OpenAI-compatible", "OpenAI 호환"),
  },
  compatibleHint: localize("Any endpoint that speaks Chat Completions", "Chat Completions를 지원하는 모든 엔드포인트"),
  stored: localize("Saved", "저장됨"),
  add: localize("Add key", "키 추가"),
  edit: localize("Edit", "수정"),
  save: localize("Save", "저장"),
  remove: localize("Remove", "제거"),
  removeTitle: localize(
    (provider: string) => `Remove your ${provider} key?`,
    (provider) => `${provider} 키를 제거할까요?`,
  ),
  removeHint: localize(
    "Its models leave your list. Your dialogues stay.",
    "해당 모델이 목록에서 빠집니다. 대화는 남습니다.",
  ),
  keyHint: localize(
    "Your key is stored encrypted and never shown again.",
    "키는 암호화해 저장하고 다시 표시하지 않습니다.",
  ),
  baseUrl: localize("Base URL", "기본 URL"),
  baseUrlHint: localize("With its /v1, if it has one.", "/v1이 있다면 포함해 주세요."),
  apiKey: localize("API key", "API 키"),
  optional: localize("Leave this empty if the endpoint needs none.", "키가 필요 없는 엔드포인트라면 비워 두세요."),
  kept: localize("Leave this empty to keep the stored key.", "저장된 키를 유지하려면 비워 두세요."),
  keptUnlessMoved: localize(
    "Leave this empty to keep the stored key. A new base URL needs it again.",
    "저장된 키를 유지하려면 비워 두세요. 기본 URL을 바꾸면 다시 입력해야 합니다.",
  ),
  models: localize("Models", "모델"),
  modelsHint: localize(
    "The provider's model ids, separated by commas. The test asks the first.",
    "제공자의 모델 ID를 쉼표로 구분합니다. 연결 테스트는 첫 번째 모델로 합니다.",
  ),
  test: localize("Test connection", "연결 테스트"),
  answered: localize(
    (model: string, time: string) => `${model} answered in ${time}.`,
    (model, time) => `${model} 모델이 ${time} 만에 응답했습니다.`,
  ),
  available: localize("Models you can use", "사용할 수 있는 모델"),
  default: localize("Default", "기본"),
  onYourKey: localize("On your key", "내 키 사용"),
  fromOperator: localize("Provided by this Madang", "이 마당에서 제공"),
};

export const gateway = {
  title: t.gateway,
  description: localize(
    "The enabled servers of your toolbox as one MCP server. A client never sees your keys.",
    "도구함에서 사용 중인 서버를 하나의 MCP 서버로 제공합니다. 클라이언트는 내 키를 볼 수 없습니다.",
  ),
  toConnections: localize("Change permissions", "권한 바꾸기"),
  clients: localize("Authorized clients", "허용한 클라이언트"),
  noClients: localize("You have authorized no client", "허용한 클라이언트가 없습니다"),
  authorized: localize(
    (when: string) => `Authorized ${when}`,
    (when) => `${when} 허용`,
  ),
  revokeHint: localize(
    "It loses access at once, and must ask for your consent again.",
    "즉시 접근할 수 없게 되며, 다시 동의를 받아야 합니다.",
  ),
};

export const usage = {
  title: t.usage,
  description: localize(
    "The model tokens that your chats and tool tests spent.",
    "채팅과 도구 테스트에서 쓴 모델 토큰입니다.",
  ),
  today: localize("Today, on the operator's keys", "오늘 운영자 키로 쓴 양"),
  noCap: localize("tokens, with no cap", "토큰 (한도 없음)"),
  ofCap: localize(
    (cap: string, when: string) => `of ${cap} tokens. Starts again ${when}.`,
    (cap, when) => `/ ${cap} 토큰. ${when} 초기화됩니다.`,
  ),
  whatCounts: localize(
    "This counts input, output and estimated tokens since midnight UTC. Own keys and the offline model do not count.",
    "UTC 자정 이후의 입력, 출력, 추정 토큰을 합한 값입니다. 개인 키와 오프라인 모델은 포함하지 않습니다.",
  ),
  reserved: localize(
    (tokens: string) => `It includes ${tokens} reserved for requests that have not ended.`,
    (tokens) => `아직 끝나지 않은 요청에 예약된 ${tokens} 토큰이 포함되어 있습니다.`,
  ),
  mustFit: localize(
    "A request is refused once its estimate does not fit under the cap.",
    "요청의 추정치가 남은 한도를 넘으면 그 요청은 거부됩니다.",
  ),
  counted: localize("Counted", "한도 집계"),
  notCounted: localize("Own keys, not counted", "개인 키 (집계 제외)"),
  spent: localize("Cap reached", "한도 도달"),
  empty: localize("No model was used in this period", "이 기간에 사용한 모델이 없습니다"),
  tokensADay: localize("Tokens a day", "일별 토큰"),
  model: localize("Model", "모델"),
  onOwnKey: localize(
    (model: string) => `${model} (own key)`,
    (model) => `${model} (개인 키)`,
  ),
  calls: localize("Calls", "호출"),
  input: localize("Input", "입력"),
  output: localize("Output", "출력"),
  estimated: localize("Estimated", "추정"),
};

export const account = {
  title: t.account,
  password: localize("Password", "비밀번호"),
  passwordHint: localize(
    "A change signs out your other browsers and voids any reset link. API tokens and gateway clients keep working.",
    "변경하면 다른 브라우저에서는 로그아웃되고 재설정 링크는 무효가 됩니다. API 토큰과 게이트웨이 클라이언트는 계속 동작합니다.",
  ),
  currentPassword: localize("Current password", "현재 비밀번호"),
  newPassword: localize("New password", "새 비밀번호"),
  changePassword: localize("Change password", "비밀번호 변경"),
  passwordChanged: localize("Your password is changed.", "비밀번호를 변경했습니다."),
  data: localize("Your data", "내 데이터"),
  exportTitle: localize("Take a copy", "사본 받기"),
  exportHint: localize(
    "One JSON file of what Madang holds of you, without secrets, traces or files.",
    "마당에 저장된 내 정보를 JSON 파일 하나로 받습니다. 비밀 값, 트레이스, 파일은 제외됩니다.",
  ),
  export: localize("Export", "내보내기"),
  leave: localize("Leave Madang", "탈퇴"),
  delete: localize("Delete account", "계정 삭제"),
  deleteTitle: localize("Delete your account?", "계정을 삭제할까요?"),
  deleteHint: localize(
    "Your servers, credentials and dialogues are deleted with it. This cannot be undone.",
    "내 서버, 인증 정보, 대화도 함께 삭제됩니다. 되돌릴 수 없습니다.",
  ),
  typeEmail: localize("Type your email address to confirm", "확인을 위해 이메일 주소를 입력하세요"),
  notYourEmail: localize("That is not this account's email address.", "이 계정의 이메일 주소가 아닙니다."),
};

export const shares = {
  title: t.shares,
  description: localize(
    "Links to read-only snapshots of your dialogues. Deleting a dialogue ends its links.",
    "내 대화의 읽기 전용 스냅숏으로 가는 링크입니다. 대화를 삭제하면 그 링크도 사라집니다.",
  ),
  empty: localize("You have shared nothing", "공유한 대화가 없습니다"),
  emptyHint: localize("Choose Share in a dialogue's menu.", "대화 메뉴에서 ‘공유’를 선택하세요."),
  untitled: localize("Untitled dialogue", "제목 없는 대화"),
  access: { members: localize("Signed-in people", "로그인한 사람"), public: localize("Anyone", "누구나") },
  copy: localize("Copy the link", "링크 복사"),
  revokeTitle: localize(
    (title: string) => `Revoke the link to “${title}”?`,
    (title) => `“${title}”의 링크를 폐기할까요?`,
  ),
  revokeHint: localize(
    "The link stops working at once. The dialogue stays.",
    "링크는 즉시 열리지 않게 됩니다. 대화는 그대로 남습니다.",
  ),
};
