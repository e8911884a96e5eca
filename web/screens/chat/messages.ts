import type { NoticeStage } from "../../../workers/contract/chat/turns.ts";
import { localize } from "../../i18n/locale.ts";

export const t = {
  dialogues: localize("Dialogues", "대화 목록"),
  newDialogue: localize("New dialogue", "새 대화"),
  search: localize("Search dialogues", "대화 검색"),
  noDialogues: localize("Your dialogues will be listed here.", "대화가 이곳에 표시됩니다."),
  noMatch: localize("No dialogue matches.", "일치하는 대화가 없습니다."),
  status: { running: localize("Running", "실행 중"), waiting: localize("Waiting for you", "내 응답 대기") },
  actionsFor: localize(
    (title: string) => `Actions for ${title}`,
    (title) => `${title} 메뉴`,
  ),
  rename: localize("Rename", "이름 바꾸기"),
  title: localize("Title", "제목"),
  save: localize("Save", "저장"),
  share: localize("Share", "공유"),
  compare: localize("Compare models", "모델 비교"),
  toComparison: localize("Comparison", "비교 보기"),
  noAnswer: localize("No answer.", "답변이 없습니다."),
  exportMarkdown: localize("Export as Markdown", "Markdown으로 내보내기"),
  exportJson: localize("Export as JSON", "JSON으로 내보내기"),

  conversation: localize("Conversation", "대화"),
  welcome: localize("Ask, and watch the tools at work", "질문하고, 도구가 쓰이는 과정을 확인하세요"),
  welcomeHint: localize(
    "The model can call the servers shown by the message box.",
    "모델은 입력창 위에 표시된 서버의 도구를 호출할 수 있습니다.",
  ),
  emptyToolbox: localize(
    "Your toolbox is empty, so the model has no tools yet.",
    "도구함이 비어 있어 모델이 쓸 수 있는 도구가 아직 없습니다.",
  ),
  toMarket: localize("Find a server in the market", "마켓에서 서버 찾기"),
  toEnd: localize("Go to the latest", "맨 아래로"),
  reconnecting: localize("The connection dropped. Reconnecting…", "연결이 끊겨 다시 연결하는 중…"),
  you: localize("You", "나"),
  assistant: localize("Assistant", "어시스턴트"),
  attachedImage: localize("Attached image", "첨부한 이미지"),
  reasoning: localize("Reasoning", "추론 과정"),
  thinking: localize("Waiting for the model…", "모델을 기다리는 중…"),
  refreshing: localize("Listing the servers' tools…", "서버의 도구를 불러오는 중…"),
  answered: localize("The answer is complete.", "답변이 끝났습니다."),
  endings: {
    stopped: localize("Stopped.", "중지했습니다."),
    step_limit: localize(
      "The turn reached its limit of steps. Ask to go on.",
      "한 턴의 단계 한도에 도달했습니다. 계속하라고 요청해 보세요.",
    ),
    length: localize("The answer reached its limit of length.", "답변이 길이 한도에 도달했습니다."),
  },
  emptyAnswer: localize("The model gave no answer.", "모델이 아무 답도 하지 않았습니다."),
  copyAnswer: localize("Copy the answer", "답변 복사"),
  retry: localize("Retry", "다시 시도"),
  retryTitle: localize("Retry this turn?", "이 턴을 다시 시도할까요?"),
  retryAnyway: localize("Retry anyway", "그래도 다시 시도"),
  replaceWarning: localize(
    (tools: string) =>
      `This turn called ${tools}, which may have changed something. Replacing the turn does not undo that, and the change may be made again.`,
    (tools) =>
      `이 턴은 데이터를 바꿀 수 있는 도구(${tools})를 호출했습니다. 턴을 바꿔도 그 변경은 되돌려지지 않으며, 같은 변경이 한 번 더 일어날 수 있습니다.`,
  ),
  replacedCalls: localize(
    "An earlier try of this turn made these calls, which were not undone:",
    "이 턴의 이전 시도에서 다음을 호출했으며, 되돌리지 않았습니다.",
  ),
  mayHaveRun: localize("May have run", "실행되었을 수 있음"),
  edit: localize("Edit the message", "메시지 수정"),
  saveTurn: localize("Save as a test case", "테스트 케이스로 저장"),
  cancel: localize("Cancel", "취소"),

  message: localize("Message", "메시지"),
  placeholder: localize("Ask something…", "무엇이든 물어보세요…"),
  send: localize("Send", "보내기"),
  stop: localize("Stop", "중지"),
  attach: localize("Attach files or images", "파일이나 이미지 첨부"),
  removeImage: localize("Remove this image", "이 이미지 삭제"),
  remove: localize(
    (name: string) => `Remove ${name}`,
    (name) => `${name} 삭제`,
  ),
  imageType: localize(
    (name: string) => `"${name}" cannot be sent. Images must be PNG, JPEG, GIF or WebP.`,
    (name) => `"${name}" 파일은 보낼 수 없습니다. 이미지는 PNG, JPEG, GIF, WebP만 됩니다.`,
  ),
  fileUnreadable: localize(
    (name: string) => `"${name}" cannot be read. It may be damaged, or a folder.`,
    (name) => `"${name}" 파일을 읽을 수 없습니다. 손상되었거나 폴더일 수 있습니다.`,
  ),
  fileTooLarge: localize(
    (name: string, megabytes: number) =>
      `"${name}" does not fit. One message holds about ${megabytes} MB of files and images.`,
    (name, megabytes) =>
      `"${name}" 파일이 너무 큽니다. 한 메시지의 파일과 이미지는 합쳐서 약 ${megabytes}MB까지입니다.`,
  ),
  tooManyAttachments: localize(
    (name: string, limit: number) => `"${name}" was not added. One message holds ${limit} attachments.`,
    (name, limit) => `"${name}" 파일은 추가하지 않았습니다. 한 메시지에는 ${limit}개까지 첨부할 수 있습니다.`,
  ),
  unreadable: localize("the model cannot read it", "모델이 읽을 수 없음"),
  pdfText: localize("The model gets this text, and none of the pictures.", "모델에는 그림 없이 아래의 글만 보냅니다."),
  download: localize("Download", "내려받기"),

  openMenu: {
    prompts: localize("Start from a prompt (/)", "프롬프트로 시작하기 (/)"),
    resources: localize("Attach a resource (@)", "리소스 첨부 (@)"),
  },
  offers: { prompts: localize("Prompts", "프롬프트"), resources: localize("Resources", "리소스") },
  noOffers: {
    prompts: localize("This dialogue's servers have no prompts.", "이 대화의 서버에는 프롬프트가 없습니다."),
    resources: localize("This dialogue's servers have no resources.", "이 대화의 서버에는 리소스가 없습니다."),
  },
  listing: localize("Asking the servers…", "서버에 묻는 중…"),
  moreOffers: localize(
    (count: number) => `${count} more. Type part of a name to find one.`,
    (count) => `${count}개가 더 있습니다. 이름의 일부를 입력해 찾아보세요.`,
  ),
  addToMessage: localize("Add to the message", "메시지에 추가"),
  attachResource: localize("Attach", "첨부"),
  promptGone: localize("The server no longer has this prompt.", "서버에 이 프롬프트가 더 이상 없습니다."),
  promptOf: localize(
    (name: string, server: string) => `Prompt ${name} of ${server}`,
    (name, server) => `${server} 서버의 ${name} 프롬프트`,
  ),
  roles: { user: localize("As the user", "사용자 역할"), assistant: localize("As the assistant", "어시스턴트 역할") },

  instructions: localize("Instructions", "지침"),
  instructionsInUse: localize("Instructions (in use)", "지침(사용 중)"),
  instructionsHint: localize(
    "The model gets these before every message of this dialogue. A change holds from the next turn.",
    "모델은 이 대화의 모든 메시지에 앞서 이 지침을 받습니다. 바꾸면 다음 턴부터 적용됩니다.",
  ),
  systemPrompt: localize("System prompt", "시스템 프롬프트"),
  reuseInstructions: localize("Start my new dialogues with these", "새 대화도 이 지침으로 시작하기"),
  instructionsTooLong: localize(
    (limit: number) => `Instructions can have ${limit.toLocaleString("en")} characters at most.`,
    (limit) => `지침은 ${limit.toLocaleString("ko")}자까지 쓸 수 있습니다.`,
  ),

  model: localize("Model", "모델"),
  standInHint: localize(
    "offline is a small rule-based stand-in, not a language model.",
    "offline은 언어 모델이 아니라 간단한 규칙으로 동작하는 대역입니다.",
  ),
  connectModel: localize("Connect a real model", "실제 모델 연결하기"),

  servers: localize("Servers for this dialogue", "이 대화에서 쓰는 서버"),
  addServers: localize("Add servers", "서버 추가"),
  useToolbox: localize("Use my whole toolbox", "내 도구함 전체 사용"),
  chip: {
    off: localize("off", "꺼짐"),
    connect: localize("connect", "연결 필요"),
    refused: localize("refused", "거부됨"),
    offline: localize("offline", "오프라인"),
    gone: localize("unavailable", "사용 불가"),
  },

  trace: localize("Trace", "트레이스"),
  showTrace: localize("Show this turn's trace", "이 턴의 트레이스 보기"),
  closeTrace: localize("Close the trace", "트레이스 닫기"),
  appTrace: localize("What the turn's apps did", "이 턴의 앱이 한 일"),
  appOutcomes: {
    asked: localize("Asked you", "확인 요청"),
    accepted: localize("Accepted", "수락됨"),
    declined: localize("Declined", "거절됨"),
  },
  noTrace: localize("Nothing is traced yet", "아직 기록이 없습니다"),
  noTraceHint: localize(
    "Each exchange with the model and the servers appears here, until its trace expires.",
    "모델, 서버와 주고받은 내용이 만료될 때까지 이곳에 표시됩니다.",
  ),
  total: localize("Total", "전체"),
  toolTime: localize("Tools", "도구"),
  samplingFor: localize(
    (server: string) => `sampling for ${server}`,
    (server) => `${server} 서버의 샘플링`,
  ),
  waitTime: localize("Waiting", "대기"),
  durationHints: {
    total: localize("From the first request to the last answer", "첫 요청부터 마지막 응답까지"),
    model: localize("Requests to the model, until each answer's end", "모델에 요청해 답변이 끝날 때까지"),
    tools: localize(
      "Requests to servers, with any question that one held open for you. Parallel requests count once.",
      "서버에 보낸 요청이며, 서버가 호출을 열어 둔 채 내 응답을 기다린 시간도 포함합니다. 동시에 보낸 요청은 한 번만 셉니다.",
    ),
    waiting: localize(
      "Between requests, as for your approval or before a retry",
      "승인을 기다리거나 다시 시도하기 전처럼 요청과 요청 사이의 시간",
    ),
  },
  failed: localize("failed", "실패"),
  expires: localize(
    (when: string) => `Secrets are masked. This trace expires ${when}.`,
    (when) => `비밀 값은 가려져 있습니다. 이 트레이스는 ${when} 만료됩니다.`,
  ),
};

/** The Korean for a notice that the first release stored, which has only a stage. */
export const KOREAN_NOTICES: Record<NoticeStage, string> = {
  retrying: "모델 요청이 실패해 자동으로 다시 시도합니다.",
  recovered: "마당이 다시 시작되어, 중단되었던 턴을 이어서 진행합니다.",
  history_fitted: "대화가 모델의 컨텍스트보다 길어 일부를 줄이거나 빼고 보냈습니다. 필요한 내용은 다시 알려 주세요.",
  tool_left_out:
    "이 모델에 제공할 수 없는 도구를 제외했습니다. 그 도구가 필요하면 다른 서버를 끄거나 모델을 바꿔 보세요.",
  images_left_out:
    "모델이 이미지를 받지 않거나 형식, 크기, 개수 제한에 걸려 이미지를 빼고 보냈습니다. 이미지를 줄이거나 모델을 바꿔 보세요.",
  server_unavailable:
    "접속할 수 없거나 더 이상 제공되지 않는 서버가 있습니다. 입력창 위에서 서버의 상태를 확인해 주세요.",
  tool_search: "도구가 많아 한꺼번에 제공하지 않고, 모델이 필요한 도구를 검색해서 사용합니다.",
};
