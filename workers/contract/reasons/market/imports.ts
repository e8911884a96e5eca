/** Why a config file cannot be imported, why an entry of it is skipped, and what the import changed. */
export const IMPORT_REASONS = {
  import_empty: {
    code: "invalid_request",
    en: [
      "The file is empty.",
      "Send a config with an mcpServers, servers or mcp_servers section, one entry of it, a server.json, or a claude mcp add command.",
    ],
    ko: [
      "파일이 비어 있습니다.",
      "mcpServers, servers, mcp_servers 섹션이 있는 설정이나 그 항목 하나, server.json, claude mcp add 명령 중 하나를 보내 주세요.",
    ],
  },
  import_no_servers: {
    code: "invalid_request",
    en: [
      "The file names no MCP servers.",
      "Send a config with an mcpServers, servers or mcp_servers section, one entry of it, a server.json, or a claude mcp add command.",
    ],
    ko: [
      "파일에 MCP 서버가 없습니다.",
      "mcpServers, servers, mcp_servers 섹션이 있는 설정이나 그 항목 하나, server.json, claude mcp add 명령 중 하나를 보내 주세요.",
    ],
  },
  import_too_many_blocks: {
    code: "too_large",
    en: ["The file has more code blocks than the limit of {{limit}}."],
    ko: ["파일의 코드 블록이 한도인 {{limit}}개를 넘습니다."],
  },
  import_too_many_servers: {
    code: "too_large",
    en: ["The file has more servers than the limit of {{limit}}."],
    ko: ["파일의 서버가 한도인 {{limit}}개를 넘습니다."],
  },
  import_not_utf8: {
    code: "invalid_request",
    en: ["The file cannot be read at line {{line}}: it is not UTF-8 text.", "Save it as UTF-8, or paste its text."],
    ko: [
      "{{line}}번째 줄이 UTF-8 텍스트가 아니어서 파일을 읽을 수 없습니다.",
      "UTF-8로 저장하거나 내용을 붙여 넣어 주세요.",
    ],
  },
  import_syntax_error: {
    code: "invalid_request",
    en: [
      "The file cannot be read at line {{line}}: {{cause}}.",
      "Correct that line, or paste only the server's entry. JSON, with or without comments, TOML and YAML are understood.",
    ],
    ko: [
      "파일의 {{line}}번째 줄을 읽을 수 없습니다. {{cause}}",
      "그 줄을 고치거나 서버 항목만 붙여 넣어 주세요. JSON(주석 포함), TOML, YAML을 읽을 수 있습니다.",
    ],
  },

  // The causes of a syntax error.
  json_bad_quotes: {
    en: ["a name or a text is not in straight double quotes"],
    ko: ["이름이나 문자열이 곧은 큰따옴표로 묶여 있지 않습니다."],
  },
  json_bad_number: { en: ["a number is malformed"], ko: ["숫자의 형식이 잘못되었습니다."] },
  json_name_missing: { en: ["a name in double quotes is missing"], ko: ["큰따옴표로 묶인 이름이 빠졌습니다."] },
  json_value_missing: { en: ["a value is missing"], ko: ["값이 빠졌습니다."] },
  json_colon_missing: { en: ["a colon is missing"], ko: ["콜론이 빠졌습니다."] },
  json_comma_missing: { en: ["a comma is missing before this item"], ko: ["이 항목 앞에 쉼표가 빠졌습니다."] },
  json_brace_missing: { en: ["a closing } is missing"], ko: ["닫는 중괄호가 빠졌습니다."] },
  json_bracket_missing: { en: ["a closing ] is missing"], ko: ["닫는 대괄호가 빠졌습니다."] },
  json_trailing_text: {
    en: ["there is more after the last closing bracket"],
    ko: ["마지막 닫는 괄호 뒤에 내용이 더 있습니다."],
  },
  json_open_comment: { en: ["a comment is never closed"], ko: ["주석이 닫히지 않았습니다."] },
  json_open_string: { en: ["a closing quote is missing"], ko: ["닫는 따옴표가 빠졌습니다."] },
  json_bad_escape: { en: ["a backslash in a text is not doubled"], ko: ["문자열 안의 역슬래시는 두 번 써야 합니다."] },
  json_bad_character: {
    en: ["it holds a character that JSON does not allow"],
    ko: ["JSON에 쓸 수 없는 문자가 있습니다."],
  },
  json_too_deep: {
    en: ["it nests deeper than the limit of {{limit}} levels"],
    ko: ["중첩이 한도인 {{limit}}단계를 넘습니다."],
  },
  toml_invalid: { en: ["{{quote}}"], ko: ["TOML 문법에 맞지 않습니다."] },
  yaml_invalid: { en: ["it is not valid YAML ({{quote}})"], ko: ["YAML 문법에 맞지 않습니다({{quote}})."] },
  yaml_unresolvable: {
    en: ["an alias names no anchor, or the YAML nests or repeats too much"],
    ko: ["별칭이 가리키는 앵커가 없거나, YAML의 중첩 또는 반복이 너무 많습니다."],
  },

  // Skipped entries.
  entry_is_stdio: {
    en: ["It runs as a local command over stdio, and has no URL that Madang could reach. Connect it with madang link."],
    ko: ["stdio로 통신하는 로컬 명령이어서 마당이 접속할 URL이 없습니다. madang link로 연결해 주세요."],
  },
  entry_not_object: { en: ["The entry is not an object with a url."], ko: ["항목이 url을 가진 객체가 아닙니다."] },
  entry_has_no_url: { en: ["The entry has no url."], ko: ["항목에 url이 없습니다."] },
  entry_proxy_has_no_url: {
    en: ["Its mcp-remote command names no http or https URL."],
    ko: ["mcp-remote 명령에 http 또는 https URL이 없습니다."],
  },
  entry_too_many_remotes: {
    en: ["It has more remotes than the limit of {{limit}}."],
    ko: ["원격 주소가 한도인 {{limit}}개를 넘습니다."],
  },
  entry_url_too_long: { en: ["Its URL is longer than {{limit}} characters."], ko: ["URL이 {{limit}}자를 넘습니다."] },
  entry_url_has_placeholder: {
    en: ["Its URL has a placeholder that only your own machine can fill in. Register it with the full URL."],
    ko: ["URL에 내 컴퓨터에서만 채울 수 있는 자리표시자가 있습니다. 완성된 URL로 등록해 주세요."],
  },
  entry_url_invalid: { en: ["Its URL is not an http or https URL."], ko: ["http 또는 https URL이 아닙니다."] },
  entry_url_has_key: {
    en: ["Its URL has a key in the path, which every user's calls would be made with. Send the key in a header."],
    ko: ["URL 경로에 키가 있어 등록하면 모든 사용자가 그 키로 호출하게 됩니다. 키는 헤더로 보내 주세요."],
  },
  entry_too_many_headers: {
    en: ["It has more headers than the limit of {{limit}}."],
    ko: ["헤더가 한도인 {{limit}}개를 넘습니다."],
  },
  entry_too_many_keys: {
    en: ["Its URL has more keys than the limit of {{limit}}."],
    ko: ["URL에 든 키가 한도인 {{limit}}개를 넘습니다."],
  },
  entry_overridden: {
    en: ["A later entry with the same name replaces it."],
    ko: ["뒤에 나오는 같은 이름의 항목이 이 항목을 대체합니다."],
  },
  command_not_plain: {
    en: ["The text at line {{line}} is not a plain claude mcp add command. Paste one alone, or its config."],
    ko: [
      "{{line}}번째 줄은 단독으로 쓰인 claude mcp add 명령이 아닙니다. 명령만 따로 붙여 넣거나 설정을 붙여 넣어 주세요.",
    ],
  },

  // Notes on an imported entry.
  url_login_removed: {
    en: ["The user name and password were taken out of the URL. Enter them as a Basic Authorization header."],
    ko: ["URL에서 사용자 이름과 비밀번호를 뺐습니다. Basic 방식의 Authorization 헤더로 입력해 주세요."],
  },
  url_key_to_enter: {
    en: ["The key was taken out of the URL's query. Enter it when you connect, as each user will."],
    ko: ["URL의 쿼리에서 키를 뺐습니다. 키는 사용자마다 연결할 때 입력합니다."],
  },
  url_keys_removed: {
    en: ["A placeholder, or a key without a name of its own, was taken out of the URL's query."],
    ko: ["URL의 쿼리에서 자리표시자나 고유한 이름이 없는 키를 뺐습니다."],
  },
  url_path_may_hold_key: {
    en: ["The URL's path has a part that looks like a personal key. If it is one, do not publish this listing."],
    ko: ["URL 경로에 개인 키처럼 보이는 부분이 있습니다. 키가 맞다면 이 서버를 공개하지 마세요."],
  },
  header_left_out: {
    en: ["A header without a legal name was left out."],
    ko: ["이름이 올바르지 않은 헤더를 제외했습니다."],
  },
} as const;
