import { localize } from "../../../i18n/locale.ts";

export const t = {
  title: localize("Share this dialogue", "이 대화 공유"),
  hint: localize(
    "Readers see what is below, with every tool result and file. They do not see your instructions, traces or later messages.",
    "링크를 받은 사람은 아래 내용을 도구 결과와 파일까지 모두 볼 수 있습니다. 지침과 트레이스, 이후의 메시지는 볼 수 없습니다.",
  ),
  preview: localize("What readers will see", "공유될 내용"),
  empty: localize("This dialogue has no message to share yet.", "이 대화에는 아직 공유할 메시지가 없습니다."),
  audience: localize("Who can open the link", "링크를 열 수 있는 사람"),
  audiences: {
    members: localize("Anyone who is signed in here", "이곳에 로그인한 사람"),
    public: localize("Anyone, without signing in", "누구나(로그인 불필요)"),
  },
  create: localize("Create link", "링크 만들기"),
  created: localize("The link is ready.", "링크를 만들었습니다."),
  manage: localize("Manage your shares", "공유 링크 관리"),
  shared: localize("Shared dialogue", "공유된 대화"),
  snapshotOf: localize(
    (time: string) => `A read-only snapshot from ${time}. Madang has not checked what it says.`,
    (time) => `${time}에 만든 읽기 전용 스냅숏입니다. 마당은 그 내용을 검증하지 않았습니다.`,
  ),
};
