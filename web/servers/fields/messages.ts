import { localize } from "../../i18n/locale.ts";

export const t = {
  name: localize("Name", "이름"),
  description: localize("Description", "설명"),
  category: localize("Category", "카테고리"),
  tags: localize("Tags", "태그"),
  tagsHint: localize("Separated by commas.", "쉼표로 구분합니다."),
  starters: localize("Starter prompts", "시작 프롬프트"),
  startersHint: localize("One a line. Each opens a chat from the listing.", "한 줄에 하나씩. 누르면 채팅이 열립니다."),
  iconUrl: localize("Icon URL", "아이콘 URL"),

  authentication: localize("Authentication", "인증"),
  headers: {
    name: localize("Header name", "헤더 이름"),
    hint: localize(
      "Each user enters a value of their own. Yours is stored encrypted, for you alone. Include any prefix, such as Bearer.",
      "값은 사용자마다 따로 입력합니다. 내 값은 암호화해 저장하고 나만 사용합니다. Bearer 같은 접두어도 함께 입력하세요.",
    ),
    add: localize("Add a header", "헤더 추가"),
    remove: localize("Remove this header", "이 헤더 삭제"),
  },
  parameters: {
    name: localize("Parameter name", "파라미터 이름"),
    hint: localize(
      "Each user's own value is added to the URL's query when they call. Yours is kept out of the listing, and stored encrypted for you alone.",
      "호출할 때 사용자마다 자기 값을 URL의 쿼리에 붙입니다. 내 값은 등록 정보에서 빼고 암호화해 저장하며 나만 사용합니다.",
    ),
    add: localize("Add a URL parameter", "URL 파라미터 추가"),
    remove: localize("Remove this parameter", "이 파라미터 삭제"),
  },
  keyDescription: localize("What users should enter", "사용자에게 보일 설명"),
  ownValue: localize("Your own value", "내 값"),
  takenFromUrl: localize("Taken from the URL", "URL의 값을 사용"),
  optional: localize("Optional: the server works without it", "선택 사항: 없어도 서버를 쓸 수 있음"),
  tryKey: localize("Inspect with this key", "이 키로 검사"),
  keyOrSignIn: localize(
    "Enter the key below. If the server has no keys, it may have a sign-in.",
    "아래에 키를 입력하세요. 키를 쓰지 않는 서버라면 로그인을 쓸 수도 있습니다.",
  ),
  useSignIn: localize("Use a sign-in", "로그인 사용"),
  oauthHint: localize(
    "Leave these empty if the provider publishes its metadata and registers clients by itself.",
    "제공자가 메타데이터를 공개하고 클라이언트 자동 등록을 지원하면 비워 두세요.",
  ),
  redirectUri: localize("Redirect URI to register with the provider", "제공자에 등록할 리디렉션 URI"),
  clientId: localize("Client ID", "클라이언트 ID"),
  clientSecret: localize("Client secret", "클라이언트 시크릿"),
  secretKept: localize("One is stored. Leave this empty to keep it.", "저장된 값이 있습니다. 유지하려면 비워 두세요."),
  authorizationEndpoint: localize("Authorization endpoint", "인가 엔드포인트"),
  tokenEndpoint: localize("Token endpoint", "토큰 엔드포인트"),
  scopes: localize("Scopes", "스코프"),
  scopesHint: localize("Separated by spaces.", "공백으로 구분합니다."),
  authorizationParams: localize("Extra sign-in parameters", "추가 로그인 파라미터"),
  authorizationParamsHint: localize(
    "One name=value a line, added to the provider's sign-in address. Every user can see them, so enter no secret.",
    "한 줄에 name=value 하나씩 적으면 제공자의 로그인 주소에 붙입니다. 모든 사용자에게 보이므로 비밀 값은 넣지 마세요.",
  ),
  protocol: localize("Protocol version", "프로토콜 버전"),
  detectProtocol: localize("Detect", "자동 감지"),
  protocolHint: localize(
    "Pin a version if the server's tools fail under the detected one. It applies to every user at once.",
    "감지된 버전에서 도구가 실패하면 버전을 고정하세요. 모든 사용자에게 바로 적용됩니다.",
  ),
  grantType: localize("Grant type", "그랜트 유형"),
};
