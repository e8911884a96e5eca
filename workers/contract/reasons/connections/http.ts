/** Why a request to another site failed: an MCP server, or any other host that Madang contacts. */
export const HTTP_REASONS = {
  // The address.
  url_invalid: {
    code: "invalid_url",
    en: ["That is not an http or https URL.", "Enter the whole address, such as https://example.com/mcp."],
    ko: ["http 또는 https URL이 아닙니다.", "https://example.com/mcp 형태로 전체 주소를 입력해 주세요."],
  },
  url_has_login: {
    code: "invalid_url",
    en: ["The URL holds a user name or a password.", "Remove them from the URL, and send them in a header."],
    ko: ["URL에 사용자 이름이나 비밀번호가 들어 있습니다.", "URL에서 빼고 헤더로 보내 주세요."],
  },
  address_reserved: {
    code: "forbidden_address",
    en: ["{{host}} is a reserved address, which Madang never contacts.", "Use the server's public host name."],
    ko: ["{{host}} 주소는 예약된 주소여서 마당이 접속하지 않습니다.", "서버의 공개 호스트 이름을 사용해 주세요."],
  },
  address_local: {
    code: "forbidden_address",
    en: [
      "{{host}} is a local or private address.",
      "Use a public https URL, or ask the operator to set ALLOW_LOCAL_SERVERS.",
    ],
    ko: [
      "{{host}} 주소는 로컬 또는 사설 주소입니다.",
      "공개된 https URL을 사용하거나, 운영자에게 ALLOW_LOCAL_SERVERS 설정을 요청해 주세요.",
    ],
  },
  plain_http: {
    code: "forbidden_address",
    en: ["Plain http is not allowed, because anyone on the way could read it.", "Use the https form of the URL."],
    ko: ["http는 도중에 누구나 내용을 읽을 수 있어 허용되지 않습니다.", "https 주소를 사용해 주세요."],
  },
  own_gateway: {
    code: "forbidden_address",
    en: ["That is this Madang's own gateway, which would call itself.", "Register the servers behind it instead."],
    ko: [
      "이 마당의 게이트웨이 주소여서 자기 자신을 호출하게 됩니다.",
      "게이트웨이 뒤에 있는 서버를 직접 등록해 주세요.",
    ],
  },

  // The network.
  host_not_found: {
    code: "unreachable",
    en: ["The host name {{host}} could not be found.", "Check its spelling."],
    ko: ["{{host}} 호스트를 찾을 수 없습니다.", "철자를 확인해 주세요."],
  },
  tls_failed: {
    code: "unreachable",
    en: [
      "A secure connection to {{host}} could not be made.",
      "Check that it serves https on this port, with a valid certificate.",
    ],
    ko: ["{{host}}에 보안 연결을 맺지 못했습니다.", "이 포트에서 유효한 인증서로 https를 제공하는지 확인해 주세요."],
  },
  connection_failed: {
    code: "unreachable",
    en: [
      "Could not connect to {{host}}, or it hung up without answering.",
      "Check that the server is running, and that the host name and port are right.",
    ],
    ko: [
      "{{host}}에 접속하지 못했거나, 응답 없이 연결이 끊겼습니다.",
      "서버가 실행 중인지, 호스트 이름과 포트가 맞는지 확인해 주세요.",
    ],
  },
  connection_broken: {
    code: "unreachable",
    en: [
      "The connection to {{host}} broke before the answer was complete.",
      "The server may have crashed or restarted, or a proxy cut it off. Look at its log.",
    ],
    ko: [
      "응답이 끝나기 전에 {{host}} 연결이 끊겼습니다.",
      "서버가 중단되거나 재시작되었거나 프록시가 연결을 끊었을 수 있습니다. 서버 로그를 확인해 주세요.",
    ],
  },
  request_failed: {
    code: "unreachable",
    en: ["The request to the server failed.", "Try again."],
    ko: ["서버에 보낸 요청이 실패했습니다.", "다시 시도해 주세요."],
  },
  no_answer_in_time: {
    code: "timeout",
    en: [
      "{{host}} did not answer within {{seconds}} seconds.",
      "It may be starting up, overloaded or stalled. Look at its log, and try again.",
    ],
    ko: [
      "{{host}}에서 {{seconds}}초 안에 응답하지 않았습니다.",
      "시작하는 중이거나 과부하 상태이거나 멈췄을 수 있습니다. 서버 로그를 확인한 뒤 다시 시도해 주세요.",
    ],
  },
  wait_ended: {
    code: "timeout",
    en: ["The server had not answered when the wait ended.", "Try again."],
    ko: ["기다리는 동안 서버가 응답하지 않았습니다.", "다시 시도해 주세요."],
  },
  unfinished_after_seconds: {
    code: "timeout",
    en: ["The server did not finish within the limit of {{seconds}} seconds.", "Have it do less in one request."],
    ko: ["서버가 제한 시간인 {{seconds}}초 안에 작업을 끝내지 못했습니다.", "한 번의 요청에서 하는 일을 줄여 주세요."],
  },
  unfinished_after_minutes: {
    code: "timeout",
    en: ["The server did not finish within the limit of {{minutes}} minutes.", "Have it do less in one request."],
    ko: ["서버가 제한 시간인 {{minutes}}분 안에 작업을 끝내지 못했습니다.", "한 번의 요청에서 하는 일을 줄여 주세요."],
  },
  redirect_to_other_site: {
    code: "protocol_error",
    en: [
      "{{host}} redirects the request to another site, {{origin}}.",
      "Credentials go only to the site that they are for. Use the address that it redirects to.",
    ],
    ko: [
      "{{host}}에서 요청을 다른 사이트({{origin}})로 리디렉션합니다.",
      "인증 정보는 원래 사이트에만 보냅니다. 리디렉션되는 주소를 사용해 주세요.",
    ],
  },
  too_many_redirects: {
    code: "protocol_error",
    en: [
      "The address redirects more than {{limit}} times.",
      "Look for a redirect loop in the server or its proxy, often over a trailing slash.",
    ],
    ko: [
      "리디렉션이 {{limit}}번을 넘습니다.",
      "서버나 프록시에 리디렉션 순환이 있는지 확인해 주세요. 주소 끝의 슬래시가 원인인 경우가 많습니다.",
    ],
  },
  redirect_invalid: {
    code: "protocol_error",
    en: ["{{host}} redirects to something that is not a URL.", "Check the Location header that the server sends."],
    ko: ["{{host}}에서 URL이 아닌 곳으로 리디렉션합니다.", "서버가 보내는 Location 헤더를 확인해 주세요."],
  },
  failed_after_see_other: {
    code: "protocol_error",
    en: [
      "The server took the request and redirected (HTTP 303) to an address that gave no result (HTTP {{status}}).",
      "Check whether the request took effect before you repeat it.",
    ],
    ko: [
      "서버가 요청을 받은 뒤 리디렉션(HTTP 303)한 주소에서 결과를 받지 못했습니다(HTTP {{status}}).",
      "다시 보내기 전에 요청이 이미 처리되었는지 확인해 주세요.",
    ],
  },
  redirect_to_http: {
    code: "forbidden_address",
    en: ["{{host}} redirects from https to plain http.", "Have the server redirect to an https address."],
    ko: ["{{host}}에서 https를 http로 리디렉션합니다.", "서버가 https 주소로 리디렉션하도록 고쳐 주세요."],
  },

  // The HTTP response. `quote` is the server's own message.
  blocked_by_firewall: {
    code: "unreachable",
    en: [
      "A firewall or proxy in front of the server blocked the request (HTTP 403).",
      "Let requests with the User-Agent Madang through to the MCP endpoint, without a browser check.",
    ],
    ko: [
      "서버 앞의 방화벽이나 프록시가 요청을 차단했습니다(HTTP 403).",
      "User-Agent가 Madang인 요청은 브라우저 검사 없이 MCP 엔드포인트에 닿도록 허용해 주세요.",
    ],
  },
  host_name_refused: {
    code: "protocol_error",
    en: [
      'The server does not accept the host name in this URL[[: "{{quote}}"]].',
      "Add the name to the allowed hosts of its DNS rebinding protection.",
    ],
    ko: [
      '서버가 이 URL의 호스트 이름을 받아들이지 않습니다.[[ 서버의 응답: "{{quote}}"]]',
      "서버의 DNS 리바인딩 방지 설정에서 이 이름을 허용해 주세요.",
    ],
  },
  server_rate_limited: {
    code: "unreachable",
    en: ['The server is limiting requests (HTTP 429)[[: "{{quote}}"]].', "Wait, and try again."],
    ko: ['서버가 요청 수를 제한하고 있습니다(HTTP 429).[[ 서버의 응답: "{{quote}}"]]', "잠시 후 다시 시도해 주세요."],
  },
  server_down: {
    code: "unreachable",
    en: [
      'The server is down, or its proxy or tunnel cannot reach it (HTTP {{status}})[[: "{{quote}}"]].',
      "Check that it is running, and that the host name is right.",
    ],
    ko: [
      '서버가 꺼져 있거나, 프록시나 터널이 서버에 닿지 못합니다(HTTP {{status}}).[[ 서버의 응답: "{{quote}}"]]',
      "서버가 실행 중인지, 호스트 이름이 맞는지 확인해 주세요.",
    ],
  },
  rpc_error: {
    code: "protocol_error",
    en: ['The server answered with error {{code}}[[: "{{quote}}"]].', "Its log should show the cause."],
    ko: ['서버가 {{code}} 오류로 응답했습니다.[[ 서버의 응답: "{{quote}}"]]', "서버 로그에서 원인을 확인해 주세요."],
  },
  server_error: {
    code: "protocol_error",
    en: ['The server answered with an error (HTTP {{status}})[[: "{{quote}}"]].', "Its log should show the cause."],
    ko: [
      '서버가 오류로 응답했습니다(HTTP {{status}}).[[ 서버의 응답: "{{quote}}"]]',
      "서버 로그에서 원인을 확인해 주세요.",
    ],
  },
  nothing_at_path: {
    code: "endpoint_not_found",
    en: ["There is nothing at {{path}} (HTTP {{status}}).", "{{advice}}"],
    ko: ["{{path}} 경로에는 아무것도 없습니다(HTTP {{status}}).", "{{advice}}"],
  },
  answered_web_page: {
    code: "not_mcp",
    en: ["The server answered with a web page, not MCP.", "{{advice}}"],
    ko: ["서버가 MCP가 아닌 웹 페이지로 응답했습니다.", "{{advice}}"],
  },
  answered_not_mcp: {
    code: "not_mcp",
    en: ['The address answers, but not with MCP (HTTP {{status}})[[: "{{quote}}"]].', "{{advice}}"],
    ko: ['주소가 응답하지만 MCP 응답이 아닙니다(HTTP {{status}}).[[ 서버의 응답: "{{quote}}"]]', "{{advice}}"],
  },
  check_path: {
    en: ["Check the path in the server's documentation. An older server's often ends in /sse."],
    ko: ["서버 문서에서 경로를 확인해 주세요. 오래된 서버는 경로가 /sse로 끝나는 경우가 많습니다."],
  },
  try_mcp_path: {
    en: ["The endpoint often ends in /mcp, as in {{origin}}/mcp."],
    ko: ["엔드포인트는 {{origin}}/mcp처럼 /mcp로 끝나는 경우가 많습니다."],
  },

  // Credentials.
  redirect_holds_key: {
    code: "protocol_error",
    en: [
      "The server redirects to another site, {{origin}}, with your key in the address.",
      "Credentials never follow a redirect to another site. Use the address that it redirects to.",
    ],
    ko: [
      "서버가 주소에 키를 담아 다른 사이트({{origin}})로 리디렉션합니다.",
      "인증 정보는 다른 사이트로 가는 리디렉션을 따라가지 않습니다. 리디렉션되는 주소를 사용해 주세요.",
    ],
  },
  redirect_wants_credentials: {
    code: "auth_required",
    en: [
      "The server redirects to {{origin}}, which wants credentials (HTTP {{status}}).",
      "Credentials never follow a redirect to another site. Use the address that it redirects to.",
    ],
    ko: [
      "서버가 인증을 요구하는 다른 사이트({{origin}})로 리디렉션합니다(HTTP {{status}}).",
      "인증 정보는 다른 사이트로 가는 리디렉션을 따라가지 않습니다. 리디렉션되는 주소를 사용해 주세요.",
    ],
  },
  server_wants_key: {
    code: "auth_required",
    en: [
      'The server wants a key or a token (HTTP {{status}})[[: "{{quote}}"]].',
      "Give the header that its documentation names, such as Authorization: Bearer <key>.",
    ],
    ko: [
      '서버가 키나 토큰을 요구합니다(HTTP {{status}}).[[ 서버의 응답: "{{quote}}"]]',
      "Authorization: Bearer <key>처럼 서버 문서에 나온 헤더를 입력해 주세요.",
    ],
  },
  server_wants_key_or_sign_in: {
    code: "auth_required",
    en: [
      'The server wants a key or a sign-in, and publishes no OAuth metadata (HTTP 401)[[: "{{quote}}"]].',
      "Give the key that its documentation names, such as Authorization: Bearer <key>. If it names none, register it with OAuth, which an older server has without metadata.",
    ],
    ko: [
      '서버가 키나 로그인을 요구하지만 OAuth 메타데이터는 공개하지 않습니다(HTTP 401).[[ 서버의 응답: "{{quote}}"]]',
      "Authorization: Bearer <key>처럼 서버 문서에 나온 키를 입력해 주세요. 문서에 키가 없다면 OAuth로 등록해 보세요. 예전 서버는 메타데이터 없이 OAuth를 쓰기도 합니다.",
    ],
  },
  server_wants_sign_in: {
    code: "auth_required",
    en: [
      "The server wants you to sign in with OAuth before it shows its tools.",
      "Register it, then connect your account. Its tools are listed after that.",
    ],
    ko: [
      "OAuth로 로그인해야 도구를 보여 주는 서버입니다.",
      "서버를 등록한 뒤 계정을 연결해 주세요. 연결하면 도구 목록을 가져옵니다.",
    ],
  },
  server_refused_key: {
    code: "auth_rejected",
    en: ["The server refused the key or token that was sent (HTTP {{status}}).", "{{advice}}"],
    ko: ["서버가 키나 토큰을 거부했습니다(HTTP {{status}}).", "{{advice}}"],
  },
  server_denied_key: {
    code: "auth_rejected",
    en: ["The server denies access to the key or token that was sent (HTTP {{status}}).", "{{advice}}"],
    ko: ["서버가 이 키나 토큰의 접근을 허용하지 않습니다(HTTP {{status}}).", "{{advice}}"],
  },
  check_bearer: {
    en: ['An Authorization value usually starts with "Bearer ". Check that, and that the key has not expired.'],
    ko: ['Authorization 값은 보통 "Bearer "로 시작합니다. 이 부분과 키의 만료 여부를 확인해 주세요.'],
  },
  check_key: {
    en: ["Check the key's name and value, and that it has not expired and has the rights it needs."],
    ko: ["키의 이름과 값이 맞는지, 키가 만료되지 않았고 필요한 권한이 있는지 확인해 주세요."],
  },
} as const;
