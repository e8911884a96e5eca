import { formatNumber, plural } from "../i18n/format.ts";
import { localize } from "../i18n/locale.ts";

export const t = {
  tools: localize(
    (count: number) => plural(count, "tool"),
    (count) => `도구 ${formatNumber(count)}개`,
  ),
  prompts: localize(
    (count: number) => plural(count, "prompt"),
    (count) => `프롬프트 ${formatNumber(count)}개`,
  ),
  resourceTemplates: localize(
    (count: number) => plural(count, "resource template"),
    (count) => `리소스 템플릿 ${formatNumber(count)}개`,
  ),
  apps: localize(
    (count: number) => plural(count, "app"),
    (count) => `앱 ${formatNumber(count)}개`,
  ),
  revision: localize(
    (revision: number) => `Revision ${revision}`,
    (revision) => `리비전 ${revision}`,
  ),
  auth: {
    none: localize("No sign-in", "인증 없음"),
    header: localize("API key", "API 키"),
    query: localize("Key in the URL", "URL 키"),
    oauth: "OAuth",
  },
  optionalKey: localize("Key optional", "키 선택 사항"),
  limited: localize("Limited to teams", "팀으로 제한됨"),
  online: localize("Online", "온라인"),
  offline: localize("Offline", "오프라인"),
  checked: localize(
    (when: string) => `Checked ${when}`,
    (when) => `${when} 확인`,
  ),
  status: {
    draft: localize("Draft", "초안"),
    published: localize("Published", "공개"),
    suspended: localize("Suspended", "정지됨"),
  },
  gone: {
    deleted: localize("Its owner deleted it.", "소유자가 삭제했습니다."),
    suspended: localize("A reviewer suspended it.", "심사자가 정지했습니다."),
    unpublished: localize("It is no longer in the market.", "더 이상 마켓에 공개되어 있지 않습니다."),
  },
  severity: { error: localize("Error", "오류"), warning: localize("Warning", "경고"), info: localize("Note", "참고") },
  moreFindings: localize(
    (count: number) => `Show ${formatNumber(count)} more`,
    (count) => `${formatNumber(count)}개 더 보기`,
  ),

  add: localize("Add", "추가"),
  addNamed: localize(
    (name: string) => `Add ${name}`,
    (name) => `${name} 추가`,
  ),
  added: localize("Added", "추가됨"),
  connect: localize("Connect", "연결"),
  connectTo: localize(
    (name: string) => `Connect to ${name}`,
    (name) => `${name} 연결`,
  ),
  connection: {
    required: localize("Not connected", "연결 필요"),
    accepted: localize("Connected", "연결됨"),
    refused: localize("Key refused", "키 거부됨"),
    unconfirmed: localize("Key saved, unconfirmed", "키 저장됨, 미확인"),
    untried: localize("Key saved, not tried", "키 저장됨, 시험 전"),
  },
  signInRefused: localize("Sign-in refused", "로그인 거부됨"),
  unconfirmedHint: localize(
    "This server also answers without a key, so it has not shown that yours is right.",
    "이 서버는 키가 없어도 응답하므로 키가 맞는지 아직 확인되지 않았습니다.",
  ),
  keyNotTried: localize("Your key is saved, but could not be tried.", "키를 저장했지만 시험해 보지 못했습니다."),
  keySavedSignInNext: localize("Your key is saved. Now sign in.", "키를 저장했습니다. 이제 로그인해 주세요."),
  addKey: localize("Add your key", "내 키 추가"),
  optional: localize("(optional)", "(선택)"),
  saveKey: localize("Save key", "키 저장"),
  keyHint: localize(
    "Your key is stored encrypted, sent only to this server and never shown again.",
    "키는 암호화해 저장하고 이 서버에만 보내며, 다시 표시하지 않습니다.",
  ),
  clientHint: localize(
    "It is stored encrypted, used only with this server's provider and never shown again.",
    "암호화해 저장하고 이 서버의 제공자에만 사용하며, 다시 표시하지 않습니다.",
  ),
  ownersChange: localize("Only the team's owners change this toolbox.", "이 도구함은 팀 소유자만 바꿀 수 있습니다."),
  ownerConnects: localize(
    "This server uses the team's shared credential. Ask one of the team's owners to connect it.",
    "이 서버는 팀의 공유 인증 정보를 사용합니다. 팀 소유자에게 연결을 요청해 주세요.",
  ),
  connectsForTeam: localize(
    "The whole team and its tokens will use what you connect here. Nobody can read it.",
    "여기에서 연결한 인증 정보는 팀 전체와 팀 토큰이 사용합니다. 그 값은 아무도 볼 수 없습니다.",
  ),
  signIn: localize("Sign in with the provider", "제공자에서 로그인"),
  signInHint: localize(
    "You sign in on the provider's own page, then come back here.",
    "제공자의 페이지에서 로그인한 뒤 이곳으로 돌아옵니다.",
  ),
  delete: localize("Delete", "삭제"),
  deleteTitle: localize(
    (name: string) => `Delete ${name}?`,
    (name) => `${name} 서버를 삭제할까요?`,
  ),
  deleteHint: localize(
    "Its revisions and every user's credentials for it are erased. This cannot be undone.",
    "리비전과 모든 사용자의 인증 정보가 지워집니다. 되돌릴 수 없습니다.",
  ),
  typeSlug: localize(
    (slug: string) => `Type ${slug} to confirm`,
    (slug) => `확인을 위해 입력하세요: ${slug}`,
  ),
  notTheSlug: localize("That is not this server's slug.", "이 서버의 슬러그가 아닙니다."),
};
