import { localize } from "../../i18n/locale.ts";

export const t = {
  urlHoldsKey: localize(
    "This server's URL holds a key. Replace it.",
    "이 서버의 URL에 키가 들어 있습니다. 새 키로 바꿔 주세요.",
  ),
  urlHoldsKeyHint: localize(
    "It is masked for others now, but anyone who saw the listing earlier may have read it, and every user's calls are made with it.",
    "지금은 다른 사람에게 가려서 보이지만, 전에 등록 정보를 본 사람은 키를 읽었을 수 있고 모든 사용자의 호출에 이 키가 쓰입니다.",
  ),
  replaceUrlKey: localize("Replace the key", "키 바꾸기"),
  replaceUrlKeyHint: localize(
    "Make a new key at the server's provider. It is stored encrypted, for you alone, and the old one leaves the URL. Then revoke the old one there.",
    "서버 제공자에서 새 키를 만들어 입력하세요. 새 키는 암호화해 저장하고 나만 사용하며, 예전 키는 URL에서 빠집니다. 그다음 제공자에서 예전 키를 폐기하세요.",
  ),
  thenAskForReview: localize(
    "Ask for a review too: other users call with the old key until the change is approved, and then enter their own.",
    "심사도 요청해 주세요. 변경이 승인될 때까지 다른 사용자는 예전 키로 호출하고, 승인된 뒤에는 각자 키를 입력합니다.",
  ),
  sections: localize("Sections of this listing", "서버 정보 탭"),
  tests: localize("Tests", "테스트"),
  chat: localize("Chat with it", "채팅하기"),
  refresh: localize("Refresh", "새로 불러오기"),
  unchanged: localize("What the server offers is unchanged.", "서버가 제공하는 내용에 바뀐 것이 없습니다."),
  changed: localize(
    (revision: number) => `The server has changed. This is now revision ${revision}.`,
    (revision) => `서버가 바뀌어 리비전 ${revision}을(를) 만들었습니다.`,
  ),
  seeChanges: localize("See what changed", "바뀐 내용 보기"),
  by: localize(
    (name: string) => `By ${name}`,
    (name) => `${name} 제공`,
  ),
  starters: localize("Starter prompts", "시작 프롬프트"),
  outOfMarket: localize(
    "A reviewer took this server out of the market. Only its owner can use it.",
    "심사자가 이 서버를 마켓에서 내렸습니다. 소유자만 쓸 수 있습니다.",
  ),
  ownOutOfMarket: localize(
    "A reviewer took this server out of the market. You can still use it, and others cannot.",
    "심사자가 이 서버를 마켓에서 내렸습니다. 나는 계속 쓸 수 있지만 다른 사용자는 쓸 수 없습니다.",
  ),
  toToolbox: localize("Open your toolbox", "도구함 열기"),
  connectTitle: localize("This server needs your credentials", "이 서버는 인증 정보가 필요합니다"),

  tools: localize("Tools", "도구"),
  filter: localize("Filter", "찾기"),
  noTools: localize("No tools are listed", "등록된 도구가 없습니다"),
  noToolsHint: localize(
    "A server that wants a sign-in lists its tools once its owner has connected.",
    "로그인이 필요한 서버는 소유자가 연결한 뒤에 도구가 표시됩니다.",
  ),
  noMatch: localize("Nothing matches.", "일치하는 항목이 없습니다."),
  run: localize("Run", "실행"),
  stop: localize("Stop", "중지"),
  resultHere: localize("The result appears here.", "결과가 이곳에 표시됩니다."),
  history: localize("All calls", "호출 기록"),
  byHand: localize("calls by hand", "직접 호출"),
  signInToRun: localize("Sign in to call this tool", "로그인하고 호출하기"),
  output: localize("Output", "출력"),
  definition: localize("Definition as JSON", "JSON 정의"),
  instructions: localize("The server's instructions to the model", "서버가 모델에 주는 지침"),

  resources: localize("Resources", "리소스"),
  noResources: localize("This server has no resources", "리소스가 없는 서버입니다"),
  uri: localize("Resource URI", "리소스 URI"),
  templateHint: localize("Replace each {part} with a value.", "{ } 부분을 실제 값으로 바꿔 주세요."),
  read: localize("Read", "읽기"),
  listTruncated: localize(
    "The server has more than is listed here.",
    "서버에는 여기 표시된 것보다 많은 항목이 있습니다.",
  ),
  prompts: localize("Prompts", "프롬프트"),
  noPrompts: localize("This server has no prompts", "프롬프트가 없는 서버입니다"),
  preview: localize("Preview", "미리 보기"),
  useInChat: localize("Use in chat", "채팅에서 쓰기"),
  required: localize("Required", "필수"),
  connectToUse: localize(
    "To use it, add the server to your toolbox, and connect if it asks.",
    "사용하려면 서버를 도구함에 추가하고, 필요하면 연결해 주세요.",
  ),
  apps: localize("Apps", "앱"),

  clients: localize("Other clients", "다른 클라이언트"),
  endpoint: localize("Endpoint", "엔드포인트"),
  chatLink: localize("Link to a chat with this server", "이 서버와의 채팅 링크"),
  client: localize("Client", "클라이언트"),
  addToFile: localize("Add to", "추가할 파일"),
  config: localize("Configuration", "설정 파일"),
  configHint: localize(
    "The client connects to the server directly. No key of yours is in this text.",
    "클라이언트가 서버에 직접 연결합니다. 이 내용에는 내 키가 들어 있지 않습니다.",
  ),

  revisions: localize("Revisions", "리비전"),
  health: localize("Health", "상태"),
  usage: localize("Usage", "사용 현황"),
  access: localize("Access", "접근"),
  manage: localize("Manage", "관리"),
  moderation: localize("Moderation", "운영"),
  trying: localize(
    "You are trying a revision that is under review. Other users do not get it.",
    "심사 중인 리비전을 사용해 보는 중입니다. 다른 사용자에게는 보이지 않습니다.",
  ),
  toReviews: localize("Back to the queue", "심사 대기열로"),

  inReview: localize("In review", "심사 중"),
  approved: localize("Approved", "승인됨"),
  compareWith: localize("Compare with", "비교 대상"),
  since: localize(
    (revision: number) => `Since revision ${revision}`,
    (revision) => `리비전 ${revision} 이후 변경`,
  ),
};
