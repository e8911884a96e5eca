import { localize } from "../../i18n/locale.ts";

export const t = {
  title: localize("Review", "심사"),
  description: localize(
    "An approval is of one revision, and other users get only that one.",
    "승인은 리비전 하나에 대한 것이며, 다른 사용자는 그 리비전만 받습니다.",
  ),
  queue: localize("Queue", "대기열"),
  suspended: localize("Suspended", "정지된 서버"),
  status: localize("Status", "상태"),
  statuses: {
    pending: localize("Pending", "대기"),
    approved: localize("Approved", "승인"),
    rejected: localize("Rejected", "반려"),
    withdrawn: localize("Withdrawn", "철회"),
    superseded: localize("Superseded", "대체됨"),
  },
  nothingWaits: localize("Nothing is waiting for review", "심사를 기다리는 서버가 없습니다"),
  noReviews: localize("No review ended this way", "해당하는 심사가 없습니다"),
  new: localize("New", "신규"),
  update: localize("Update", "업데이트"),
  yours: localize("Yours", "내 서버"),
  open: localize("Open", "열기"),

  toQueue: localize("Back to the queue", "대기열로"),
  toServer: localize("Back to the server", "서버로"),
  asked: localize(
    (when: string) => `Asked ${when}`,
    (when) => `${when} 요청`,
  ),
  outcomes: {
    pending: localize("This is your server, so another reviewer decides.", "내 서버이므로 다른 심사자가 결정합니다."),
    approved: localize("This revision was approved.", "이 리비전은 승인되었습니다."),
    rejected: localize("This revision was rejected.", "이 리비전은 반려되었습니다."),
    withdrawn: localize("The owner withdrew this request.", "소유자가 요청을 철회했습니다."),
    superseded: localize("A newer request took this one's place.", "새 요청이 이 요청을 대체했습니다."),
  },
  earlier: localize("Earlier rounds", "이전 심사"),
  ownNote: localize("Your last note", "내가 마지막으로 남긴 의견"),
  changesSinceNote: localize("Changes since your note", "의견을 남긴 뒤 바뀐 내용"),
  sameRevision: localize(
    "This is the same revision, so nothing in the listing has changed since.",
    "같은 리비전이어서 그 뒤로 등록 내용에 바뀐 것이 없습니다.",
  ),
  findings: localize("Findings", "검사 결과"),
  noFindings: localize("The checks found nothing.", "자동 검사에서 발견된 문제가 없습니다."),
  pinsToolsOnly: localize(
    "This revision holds only tools, so its users get the server's prompts and resource templates unreviewed. A refresh by its owner pins them.",
    "이 리비전에는 도구만 들어 있어, 프롬프트와 리소스 템플릿은 심사 없이 서버에서 그대로 제공됩니다. 소유자가 새로 불러오면 함께 고정됩니다.",
  ),
  apps: localize("Apps", "앱"),
  appsHint: localize(
    "An app sees its tool's input and result, and can send them to the domains that it may reach.",
    "앱은 도구의 입력과 결과를 보며, 접근할 수 있는 도메인으로 이를 보낼 수 있습니다.",
  ),
  everything: localize("All that would be published", "공개될 전체 내용"),
  changesSince: localize(
    (revision: number) => `Changes since the approved revision ${revision}`,
    (revision) => `승인된 리비전 ${revision} 이후 변경 내용`,
  ),
  trial: localize("Try it", "사용해 보기"),
  trialHint: localize(
    "Get this revision in its listing, your chats and your gateway, with your own credentials.",
    "내 인증 정보로 서버 페이지, 채팅, 게이트웨이에서 이 리비전을 써 봅니다.",
  ),
  tryingHint: localize("You get this revision until the review closes.", "심사가 끝날 때까지 이 리비전을 사용합니다."),
  try: localize("Try this revision", "이 리비전 사용해 보기"),
  stopTrying: localize("Stop trying", "그만 사용"),
  callTools: localize("Tools", "도구"),
  chat: localize("Chat", "채팅"),
  decision: localize("Decision", "결정"),
  note: localize("Note to the owner", "소유자에게 남길 의견"),
  noteHint: localize("A rejection needs one.", "반려할 때는 꼭 필요합니다."),
  noteMissing: localize("Tell the owner what to change.", "무엇을 고쳐야 하는지 적어 주세요."),
  liftsSuspension: localize(
    "This server is suspended. An approval lifts the suspension.",
    "정지된 서버입니다. 승인하면 정지가 풀립니다.",
  ),
  approve: localize("Approve and publish", "승인하고 공개"),
  reject: localize("Reject", "반려"),

  noSuspensions: localize("No server is suspended", "정지된 서버가 없습니다"),
  noSuspensionsHint: localize(
    "Suspend one from the Moderation tab of its listing.",
    "서버 페이지의 운영 탭에서 정지할 수 있습니다.",
  ),
};
