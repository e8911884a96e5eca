import { formatNumber, plural } from "../../i18n/format.ts";
import { localize } from "../../i18n/locale.ts";

export const t = {
  title: localize("Register a server", "서버 등록"),
  description: localize(
    "Paste its MCP endpoint. It stays a private draft until you ask for a review.",
    "MCP 엔드포인트를 붙여 넣으세요. 심사를 요청하기 전까지는 나만 보는 초안입니다.",
  ),
  local: localize(
    "Is the server on your own machine, or does it speak stdio?",
    "내 컴퓨터에서 실행 중이거나 stdio를 쓰는 서버인가요?",
  ),
  localHint: localize(
    "This command makes it a draft of yours for as long as it runs. Make the API token in Settings.",
    "아래 명령이 실행되는 동안 내 초안으로 쓸 수 있습니다. API 토큰은 설정에서 만듭니다.",
  ),
  import: localize("Import a config", "설정 가져오기"),
  url: localize("Server URL", "서버 URL"),
  notInspected: localize("Not inspected yet", "아직 검사하지 않은 주소"),
  inspect: localize("Inspect", "검사"),
  inspection: localize("Inspection", "검사 단계"),
  stages: {
    address: localize("Address", "주소"),
    reach: localize("Reach", "접속"),
    http: "HTTP",
    auth: localize("Auth", "인증"),
    handshake: localize("Handshake", "핸드셰이크"),
    tools: localize("Tools", "도구"),
  },
  states: {
    passed: localize("passed", "통과"),
    failed: localize("failed", "실패"),
    locked: localize("needs credentials", "인증 필요"),
    running: localize("running", "진행 중"),
    unreached: localize("not reached", "진행 전"),
  },
  register: localize("Register", "등록"),
  registerAndConnect: localize("Register, then connect", "등록하고 연결하기"),
  findings: localize(
    (count: number) => plural(count, "finding"),
    (count) => `검사 결과 ${formatNumber(count)}건`,
  ),
  findingsHint: localize(
    "None of them stops you from trying the server. Errors must be fixed before a review.",
    "서버를 써 보는 데는 지장이 없습니다. 오류는 심사를 요청하기 전에 고쳐야 합니다.",
  ),
  listing: localize("Listing", "소개"),
  filledIn: localize("Filled in from the server.", "서버에서 읽어 채웠습니다."),
  listingHint: localize("All but the slug can be changed later.", "슬러그 외에는 나중에 바꿀 수 있습니다."),
  slug: localize("Slug", "슬러그"),
  slugHint: localize(
    "2 to 24 of a-z, 0-9 and -. It is in the listing's address and before each tool's name.",
    "a-z, 0-9, - 로 2~24자. 서버 주소와 도구 이름 앞에 붙습니다.",
  ),
  automatic: localize("Chosen for you", "자동으로 정함"),
  slugFirst: localize("<slug>", "<슬러그>"),
};
