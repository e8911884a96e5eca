import { formatNumber, plural } from "../../i18n/format.ts";
import { say } from "../../i18n/locale.ts";

export const t = {
  title: say("Register a server", "서버 등록"),
  description: say(
    "Paste its MCP endpoint. It stays a private draft until you ask for a review.",
    "MCP 엔드포인트를 붙여 넣으세요. 심사를 요청하기 전까지는 나만 보는 초안입니다.",
  ),
  local: say(
    "Is the server on your own machine, or does it speak stdio?",
    "내 컴퓨터에서 실행 중이거나 stdio를 쓰는 서버인가요?",
  ),
  localHint: say(
    "This command makes it a draft of yours for as long as it runs. Make the API token in Settings.",
    "아래 명령이 실행되는 동안 내 초안으로 쓸 수 있습니다. API 토큰은 설정에서 만듭니다.",
  ),
  import: say("Import a config", "설정 가져오기"),
  url: say("Server URL", "서버 URL"),
  inspect: say("Inspect", "검사"),
  inspection: say("Inspection", "검사 단계"),
  stages: {
    address: say("Address", "주소"),
    reach: say("Reach", "접속"),
    http: "HTTP",
    auth: say("Auth", "인증"),
    handshake: say("Handshake", "핸드셰이크"),
    tools: say("Tools", "도구"),
  },
  states: {
    passed: say("passed", "통과"),
    failed: say("failed", "실패"),
    locked: say("needs credentials", "인증 필요"),
    running: say("running", "진행 중"),
    unreached: say("not reached", "진행 전"),
  },
  register: say("Register", "등록"),
  registerAndConnect: say("Register, then connect", "등록하고 연결하기"),
  findings: say(
    (count: number) => plural(count, "finding"),
    (count) => `검사 결과 ${formatNumber(count)}건`,
  ),
  findingsHint: say(
    "None of them stops you from trying the server. Errors must be fixed before a review.",
    "서버를 써 보는 데는 지장이 없습니다. 오류는 심사를 요청하기 전에 고쳐야 합니다.",
  ),
  listing: say("Listing", "소개"),
  listingHint: say(
    "Filled in from the server. All but the slug can be changed later.",
    "서버에서 읽어 채웠습니다. 슬러그 외에는 나중에 바꿀 수 있습니다.",
  ),
  slug: say("Slug", "슬러그"),
  slugHint: say(
    "2 to 24 of a-z, 0-9 and -. It is in the listing's address and before each tool's name.",
    "a-z, 0-9, - 로 2~24자. 서버 주소와 도구 이름 앞에 붙습니다.",
  ),
  automatic: say("Chosen for you", "자동으로 정함"),
  slugFirst: say("<slug>", "<슬러그>"),
};
