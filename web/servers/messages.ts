import { formatNumber, plural } from "../i18n/format.ts";
import { say } from "../i18n/locale.ts";

export const t = {
  tools: say(
    (count: number) => plural(count, "tool"),
    (count) => `도구 ${formatNumber(count)}개`,
  ),
  revision: say(
    (revision: number) => `Revision ${revision}`,
    (revision) => `리비전 ${revision}`,
  ),
  auth: { none: say("No sign-in", "인증 없음"), header: say("API key", "API 키"), oauth: "OAuth" },
  online: say("Online", "온라인"),
  offline: say("Offline", "오프라인"),
  checked: say(
    (when: string) => `Checked ${when}`,
    (when) => `${when} 확인`,
  ),
  status: { draft: say("Draft", "초안"), published: say("Published", "공개"), suspended: say("Suspended", "정지됨") },
  gone: {
    deleted: say("Its owner deleted it.", "소유자가 삭제했습니다."),
    suspended: say("A reviewer suspended it.", "심사자가 정지했습니다."),
    unpublished: say("It is no longer in the market.", "더 이상 마켓에 공개되어 있지 않습니다."),
  },
  severity: { error: say("Error", "오류"), warning: say("Warning", "경고"), info: say("Note", "참고") },
  moreFindings: say(
    (count: number) => `Show ${formatNumber(count)} more`,
    (count) => `${formatNumber(count)}개 더 보기`,
  ),

  add: say("Add", "추가"),
  addNamed: say(
    (name: string) => `Add ${name}`,
    (name) => `${name} 추가`,
  ),
  added: say("Added", "추가됨"),
  connect: say("Connect", "연결"),
  connectTo: say(
    (name: string) => `Connect to ${name}`,
    (name) => `${name} 연결`,
  ),
  saveKey: say("Save key", "키 저장"),
  keyHint: say(
    "Your key is stored encrypted, sent only to this server and never shown again.",
    "키는 암호화해 저장하고 이 서버에만 보내며, 다시 표시하지 않습니다.",
  ),
  signIn: say("Sign in with the provider", "제공자에서 로그인"),
  signInHint: say(
    "You sign in on the provider's own page, then come back here.",
    "제공자의 페이지에서 로그인한 뒤 이곳으로 돌아옵니다.",
  ),
};
