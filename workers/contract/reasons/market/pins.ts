/** The reasons about the prompts, resource templates and apps that a revision holds: errors first, then findings. */
export const PIN_REASONS = {
  prompt_not_pinned: {
    code: "endpoint_not_found",
    en: [
      "Your revision of {{server}} has no prompt named {{prompt}}.",
      "If the prompt is new, its owner must refresh the server, and others get it after a review.",
    ],
    ko: [
      "사용 중인 {{server}} 리비전에 {{prompt}} 프롬프트가 없습니다.",
      "새 프롬프트라면 소유자가 서버를 새로 고쳐야 하며, 다른 사용자는 심사가 끝난 뒤에 쓸 수 있습니다.",
    ],
  },
  app_not_pinned: {
    code: "endpoint_not_found",
    en: ["Your revision of {{server}} does not hold the app {{uri}}.", "The server's checks say why."],
    ko: ["사용 중인 {{server}} 리비전에 {{uri}} 앱이 없습니다.", "서버의 자동 검사 결과에서 이유를 확인해 주세요."],
  },
  app_not_found: {
    code: "not_found",
    en: ["This revision of the server has no such app."],
    ko: ["서버의 이 리비전에는 그런 앱이 없습니다."],
  },
  app_page_expired: {
    code: "not_found",
    en: ["The HTML of this old draft's app is no longer kept."],
    ko: ["오래된 초안의 앱 HTML은 더 이상 보관하지 않습니다."],
  },
  app_opened_from_elsewhere: {
    code: "forbidden",
    en: ["An app's page opens only from Madang's own pages."],
    ko: ["앱 페이지는 마당의 화면에서만 열 수 있습니다."],
  },

  list_unreadable: {
    en: ["The server did not answer {{method}}. {{cause}}", "Fix the server, and refresh the listing."],
    ko: ["서버가 {{method}} 요청에 답하지 못했습니다. {{cause}}", "서버를 고친 뒤 새로 불러와 주세요."],
  },
  list_cut_short: {
    en: [
      "Only {{kept}} entries of {{method}} were kept.",
      "Give each entry the fields that MCP requires. List at most {{limit}}, and keep their descriptions short.",
    ],
    ko: [
      "{{method}} 목록에서 {{kept}}개만 가져왔습니다.",
      "항목마다 MCP의 필수 필드를 넣고, {{limit}}개 이내로 줄이고, 설명을 짧게 써 주세요.",
    ],
  },
  app_unreadable: {
    en: [
      "A tool names the app {{uri}}, which could not be read. {{cause}}",
      "Serve a resource at that URI, and refresh the listing. Until then its calls show the plain result.",
    ],
    ko: [
      "도구가 가리키는 {{uri}} 앱을 읽지 못했습니다. {{cause}}",
      "그 URI로 리소스를 제공한 뒤 새로 불러와 주세요. 그때까지는 호출 결과만 표시됩니다.",
    ],
  },
  app_not_html: {
    en: ["The resource {{uri}} holds no HTML.", "Answer with the page as text, of the type text/html;profile=mcp-app."],
    ko: ["{{uri}} 리소스에 HTML이 없습니다.", "페이지를 text/html;profile=mcp-app 형식의 텍스트로 보내 주세요."],
  },
  app_too_large: {
    en: [
      "The app {{uri}} was left out. An app may have {{limit}} MB of HTML, and a server's apps {{total}} MB together.",
      "Minify it, or load its libraries from a domain in resourceDomains.",
    ],
    ko: [
      "{{uri}} 앱을 제외했습니다. HTML은 앱 하나에 {{limit}}MB, 서버 전체에 {{total}}MB까지 가능합니다.",
      "용량을 줄이거나, resourceDomains에 적은 도메인에서 라이브러리를 불러오게 해 주세요.",
    ],
  },
  app_settings_too_large: {
    en: ["The app {{uri}} was left out, because its URI and _meta have more than {{limit}} KB.", "Shorten them."],
    ko: ["{{uri}} 앱은 URI와 _meta가 {{limit}}KB를 넘어 제외했습니다.", "내용을 줄여 주세요."],
  },
  apps_too_many: {
    en: ["The tools name {{count}} apps, and only {{limit}} were read.", "Let several tools share one app."],
    ko: ["도구가 가리키는 앱 {{count}}개 중 {{limit}}개만 읽었습니다.", "여러 도구가 앱 하나를 함께 쓰게 해 주세요."],
  },
  app_asks_for_every_host: {
    en: [
      "The app {{uri}} asks to reach every host, with {{sources}}. Madang does not grant that.",
      "Name each domain that the app needs.",
    ],
    ko: [
      "{{uri}} 앱이 {{sources}} 항목으로 모든 호스트에 대한 접근을 요청합니다. 마당은 이를 허용하지 않습니다.",
      "앱에 필요한 도메인을 하나씩 적어 주세요.",
    ],
  },
  app_domain_has_wildcard: {
    en: [
      "The app {{uri}} may reach every subdomain or port of {{sources}}, whoever runs it.",
      "Name each host and port, if you can.",
    ],
    ko: [
      "{{uri}} 앱은 운영자가 누구든 {{sources}}의 모든 하위 도메인이나 포트에 접근할 수 있습니다.",
      "가능하면 호스트와 포트를 하나씩 적어 주세요.",
    ],
  },
  app_domain_is_local: {
    en: [
      "The app {{uri}} may reach {{sources}}, on each user's own machine or network.",
      "Remove the addresses that you used in development.",
    ],
    ko: [
      "{{uri}} 앱은 사용자의 컴퓨터나 내부 네트워크에 있는 {{sources}} 주소에 접근할 수 있습니다.",
      "개발할 때 쓰던 주소는 빼 주세요.",
    ],
  },
  app_domains_too_many: {
    en: ["The app {{uri}} may reach {{count}} hosts.", "Keep to {{limit}}, so that a reviewer can judge each."],
    ko: [
      "{{uri}} 앱은 호스트 {{count}}개에 접근할 수 있습니다.",
      "심사자가 하나씩 살펴볼 수 있게 {{limit}}개 이내로 줄여 주세요.",
    ],
  },
  app_domain_invalid: {
    en: [
      "The csp of the app {{uri}} has {{sources}}, which Madang ignores.",
      "Write one origin in each entry, such as https://api.example.com.",
    ],
    ko: [
      "{{uri}} 앱의 csp에 있는 {{sources}} 항목은 적용되지 않습니다.",
      "항목마다 https://api.example.com 같은 오리진을 하나씩 적어 주세요.",
    ],
  },
} as const;
