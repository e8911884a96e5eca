/** The reasons of toolboxes, of users' credentials, and of OAuth sign-ins to servers. */
export const TOOLBOX_REASONS = {
  server_not_usable: {
    code: "not_found",
    en: ["There is no server {{slug}} that you can use."],
    ko: ["{{slug}} 서버가 없거나 사용할 수 없습니다."],
  },
  add_to_toolbox_first: {
    code: "not_found",
    en: ["{{slug}} is not in your toolbox.", "Add it first."],
    ko: ["{{slug}} 서버가 도구함에 없습니다.", "먼저 도구함에 추가해 주세요."],
  },
  not_in_toolbox: {
    code: "not_found",
    en: ["{{slug}} is not in your toolbox."],
    ko: ["{{slug}} 서버가 도구함에 없습니다."],
  },
  toolbox_not_found: {
    code: "not_found",
    en: ["You have no toolbox {{toolbox}}."],
    ko: ["{{toolbox}} 도구함을 찾을 수 없습니다."],
  },
  toolbox_exists: {
    code: "conflict",
    en: ["There is already a toolbox {{slug}}.", "Choose another slug."],
    ko: ["{{slug}} 도구함이 이미 있습니다.", "다른 슬러그를 입력해 주세요."],
  },
  too_many_toolboxes: {
    code: "conflict",
    en: ["You have reached the limit of {{limit}} toolboxes.", "Delete one that you no longer use."],
    ko: ["도구함은 {{limit}}개까지만 만들 수 있습니다.", "쓰지 않는 도구함을 삭제해 주세요."],
  },
  default_toolbox_stays: {
    code: "conflict",
    en: ["The default toolbox cannot be deleted.", "You can remove its servers."],
    ko: ["기본 도구함은 삭제할 수 없습니다.", "담긴 서버는 뺄 수 있습니다."],
  },
  toolbox_full: {
    code: "conflict",
    en: ["A toolbox holds at most {{limit}} servers.", "Remove one first."],
    ko: ["도구함에는 서버를 {{limit}}개까지만 담을 수 있습니다.", "먼저 다른 서버를 빼 주세요."],
  },
  no_room_for_rule: {
    code: "conflict",
    en: [
      '"Always allow" is kept in your toolbox, which is full with {{limit}} servers and does not have {{slug}}.',
      "Allow this call once, or remove a server first.",
    ],
    ko: [
      '"항상 허용"은 도구함에 저장되는데, 도구함이 서버 {{limit}}개로 가득 차 {{slug}} 서버를 담을 수 없습니다.',
      "이번 호출만 허용하거나, 먼저 다른 서버를 빼 주세요.",
    ],
  },
  toolbox_server_suspended: {
    code: "not_found",
    en: ["A reviewer has suspended {{slug}}.", "It stays in your toolbox, and works again if it is reinstated."],
    ko: ["심사자가 {{slug}} 서버를 정지했습니다.", "도구함에는 남아 있으며, 정지가 풀리면 다시 쓸 수 있습니다."],
  },
  tool_unknown_or_off: {
    code: "endpoint_not_found",
    en: ["{{server}} has no tool named {{tool}}, or it is switched off.", "Check its rules in your toolbox."],
    ko: ["{{server}} 서버에 {{tool}} 도구가 없거나 꺼져 있습니다.", "도구함에서 이 서버의 규칙을 확인해 주세요."],
  },
  server_deleted: {
    code: "endpoint_not_found",
    en: ["{{slug}} was deleted by its owner.", "Refresh again, or remove it from your toolbox."],
    ko: ["{{slug}} 서버는 소유자가 삭제했습니다.", "다시 새로 고치거나 도구함에서 빼 주세요."],
  },
  server_suspended: {
    code: "endpoint_not_found",
    en: ["{{slug}} has been suspended from the market.", "Refresh again, or remove it from your toolbox."],
    ko: ["{{slug}} 서버는 마켓에서 정지되었습니다.", "다시 새로 고치거나 도구함에서 빼 주세요."],
  },
  server_unpublished: {
    code: "endpoint_not_found",
    en: ["{{slug}} is no longer published.", "Refresh again, or remove it from your toolbox."],
    ko: ["{{slug}} 서버는 더 이상 공개되지 않습니다.", "다시 새로 고치거나 도구함에서 빼 주세요."],
  },
  server_not_contacted: {
    code: "endpoint_not_found",
    en: ["{{slug}} was not contacted.", "Refresh again, or remove it from your toolbox."],
    ko: ["{{slug}} 서버는 이번에 확인하지 못했습니다.", "다시 새로 고치거나 도구함에서 빼 주세요."],
  },

  // Credentials.
  key_required: {
    code: "auth_required",
    en: ["{{server}} needs your key ({{names}}).", "Enter it in your toolbox."],
    ko: ["{{server}} 서버를 쓰려면 키({{names}})가 필요합니다.", "도구함에서 키를 입력해 주세요."],
  },
  key_refused: {
    code: "auth_rejected",
    en: ["{{server}} refused your key (HTTP {{status}}).", "Check that it is right and current, and enter it again."],
    ko: ["{{server}} 서버가 키를 거부했습니다(HTTP {{status}}).", "키가 맞고 유효한지 확인한 뒤 다시 입력해 주세요."],
  },
  key_header_undeclared: {
    code: "auth_required",
    en: [
      "{{server}} wants a key, but its listing names no header for one.",
      "Its owner needs to add the header in its settings, or to choose OAuth there if the server has a sign-in.",
    ],
    ko: [
      "{{server}} 서버가 키를 요구하지만, 등록 정보에 키를 담을 헤더가 없습니다.",
      "서버 소유자가 설정에서 헤더를 추가하거나, 로그인을 쓰는 서버라면 OAuth를 선택해야 합니다.",
    ],
  },
  sign_in_required: {
    code: "auth_required",
    en: ["{{server}} needs you to sign in.", "Connect your account to go on."],
    ko: ["{{server}} 서버를 쓰려면 로그인해야 합니다.", "계속하려면 계정을 연결해 주세요."],
  },
  sign_in_expired: {
    code: "auth_rejected",
    en: ["{{server}} no longer accepts your sign-in.", "Connect your account to go on."],
    ko: ["{{server}} 서버의 로그인이 더 이상 유효하지 않습니다.", "계속하려면 계정을 연결해 주세요."],
  },
  key_or_sign_in_refused: {
    code: "auth_rejected",
    en: [
      "{{server}} refused your key or your sign-in.",
      "Check the key and enter it again. If it is right, connect your account again.",
    ],
    ko: [
      "{{server}} 서버가 키 또는 로그인을 거부했습니다.",
      "키를 확인한 뒤 다시 입력해 주세요. 키가 맞다면 계정을 다시 연결해 주세요.",
    ],
  },
  scope_not_granted: {
    code: "auth_rejected",
    en: ["{{server}} needs a permission that you have not granted.", "Connect your account to go on."],
    ko: ["{{server}} 서버에 아직 허용하지 않은 권한이 필요합니다.", "계속하려면 계정을 연결해 주세요."],
  },
  credential_not_ready: {
    code: "unreachable",
    en: ["Your credential for {{server}} could not be made ready. {{cause}}", "Try again in a moment."],
    ko: ["{{server}} 서버에 쓸 인증 정보를 준비하지 못했습니다. {{cause}}", "잠시 후 다시 시도해 주세요."],
  },
  credential_unavailable: {
    code: "unavailable",
    en: ["Your credential is not ready. {{cause}}"],
    ko: ["인증 정보가 준비되지 않았습니다. {{cause}}"],
  },

  // A holder's own OAuth client, for the grant type `client_credentials`.
  client_required: {
    code: "auth_required",
    en: ["{{server}} needs a client id, with its secret or private key.", "Enter them in your toolbox."],
    ko: ["{{server}} 서버를 쓰려면 클라이언트 ID와 그 시크릿 또는 개인 키가 필요합니다.", "도구함에서 입력해 주세요."],
  },
  client_credentials_refused: {
    code: "auth_rejected",
    en: ["The client was refused. {{cause}}", "Check its id and its secret or private key, and enter them again."],
    ko: [
      "클라이언트가 거부되었습니다. {{cause}}",
      "클라이언트 ID와 시크릿 또는 개인 키를 확인한 뒤 다시 입력해 주세요.",
    ],
  },
  client_not_tried: {
    code: "unreachable",
    en: ["The client could not be tried, and was not saved. {{cause}}", "Try again in a moment."],
    ko: ["클라이언트를 시험해 보지 못해 저장하지 않았습니다. {{cause}}", "잠시 후 다시 시도해 주세요."],
  },
  client_token_refused: {
    code: "auth_rejected",
    en: [
      "{{server}} refused the token that the client was given (HTTP {{status}}).",
      "Check at the provider that the client has this server's scopes, and enter it again.",
    ],
    ko: [
      "{{server}} 서버가 클라이언트에 발급된 토큰을 거부했습니다(HTTP {{status}}).",
      "제공자에서 클라이언트에 이 서버의 스코프가 있는지 확인한 뒤 다시 입력해 주세요.",
    ],
  },
  token_endpoint_unknown: {
    code: "protocol_error",
    en: ["{{issuer}} publishes no OAuth metadata.", "The server's owner can enter the token endpoint in its settings."],
    ko: [
      "{{issuer}} 제공자가 OAuth 메타데이터를 공개하지 않습니다.",
      "서버 소유자가 서버 설정에 토큰 엔드포인트를 입력하면 됩니다.",
    ],
  },
  client_incomplete: {
    en: ["Give clientId, with either clientSecret or privateKey"],
    ko: ["클라이언트 ID와 함께 시크릿이나 개인 키 중 하나만 입력해 주세요."],
  },
  client_field_unknown: {
    en: ["A client has no {{name}}. It has clientId, with either clientSecret or privateKey"],
    ko: ["클라이언트에는 {{name}} 항목이 없습니다. 클라이언트 ID와 함께 시크릿이나 개인 키를 입력해 주세요."],
  },
  client_goes_in_credentials: {
    en: ["With client_credentials, each user or team gives its own client in credentials"],
    ko: ["client_credentials에서는 사용자나 팀이 각자의 클라이언트를 인증 정보로 입력합니다."],
  },
  private_key_unreadable: {
    en: ["Give an RSA, P-256, P-384, P-521 or Ed25519 private key in PEM, without a passphrase"],
    ko: ["암호가 걸리지 않은 PEM 형식의 RSA, P-256, P-384, P-521 또는 Ed25519 개인 키를 입력해 주세요."],
  },
  algorithm_does_not_fit: {
    en: ["This key signs with {{algorithms}}"],
    ko: ["이 키로 쓸 수 있는 알고리즘: {{algorithms}}"],
  },

  // Signing in to a server by OAuth.
  takes_key_not_sign_in: {
    code: "conflict",
    en: ["{{server}} takes a key, not a sign-in.", "Enter the key in your toolbox."],
    ko: ["{{server}} 서버는 로그인이 아니라 키를 사용합니다.", "도구함에서 키를 입력해 주세요."],
  },
  oauth_provider_busy: {
    code: "unreachable",
    en: ["{{host}} is down or busy (HTTP {{status}}).", "Try again in a moment."],
    ko: ["{{host}} 서버가 꺼져 있거나 혼잡합니다(HTTP {{status}}).", "잠시 후 다시 시도해 주세요."],
  },
  oauth_provider_changed: {
    code: "auth_rejected",
    en: [
      "The server now names another provider than the one that its client is from.",
      "The server's owner needs to enter the new provider's client id, secret and endpoints.",
    ],
    ko: [
      "서버가 클라이언트를 발급한 곳과 다른 제공자를 가리키고 있습니다.",
      "서버 소유자가 새 제공자의 클라이언트 ID와 시크릿, 엔드포인트를 입력해야 합니다.",
    ],
  },
  oauth_client_required: {
    code: "auth_rejected",
    en: [
      "{{cause}} It needs a client id and secret that it has issued.",
      "The server's owner can create a client there with the redirect URI {{redirectUri}}, and enter it in the server's settings.",
    ],
    ko: [
      "{{cause}} 제공자가 발급한 클라이언트 ID와 시크릿이 필요합니다.",
      "서버 소유자가 제공자에서 클라이언트를 만들어 서버 설정에 입력하면 됩니다. 리디렉션 URI: {{redirectUri}}",
    ],
  },
  oauth_registration_missing: {
    en: ["The provider does not register clients by itself."],
    ko: ["제공자가 클라이언트 자동 등록을 지원하지 않습니다."],
  },
  oauth_registration_refused: {
    en: ["The provider refused to register a client (HTTP {{status}}).[[ It said: “{{quote}}”]]"],
    ko: ["제공자가 클라이언트 등록을 거부했습니다(HTTP {{status}}).[[ 제공자의 설명: “{{quote}}”]]"],
  },
  oauth_metadata_invalid: {
    code: "protocol_error",
    en: [
      "{{cause}}",
      "The server's owner can mend its OAuth metadata, or enter a client with both endpoints in its settings.",
    ],
    ko: [
      "{{cause}}",
      "서버 소유자가 OAuth 메타데이터를 고치거나, 서버 설정에 클라이언트와 두 엔드포인트를 직접 입력하면 됩니다.",
    ],
  },
  oauth_pkce_missing: {
    en: ["{{issuer}} does not say that it supports PKCE with S256."],
    ko: ["{{issuer}} 제공자가 S256 방식의 PKCE를 지원한다고 밝히지 않았습니다."],
  },
  oauth_metadata_missing: {
    en: ["{{issuer}} publishes no OAuth metadata."],
    ko: ["{{issuer}} 제공자가 OAuth 메타데이터를 공개하지 않습니다."],
  },
  oauth_other_resource: {
    en: ["The server's OAuth metadata is for another resource, {{resource}}."],
    ko: ["서버의 OAuth 메타데이터가 다른 리소스({{resource}})의 것입니다."],
  },
  oauth_page_holds_key: {
    en: [
      "The address of the sign-in page would show a key in the server's URL. If that is only an id, the owner can set the server's auth to OAuth.",
    ],
    ko: [
      "로그인 페이지 주소에 서버 URL의 키가 드러납니다. 키가 아니라 ID라면 소유자가 서버의 인증 방식을 OAuth로 바꾸면 됩니다.",
    ],
  },
  oauth_issuer_not_url: {
    en: ["The server's provider is not a URL."],
    ko: ["서버가 알려 준 제공자가 URL이 아닙니다."],
  },
  oauth_other_issuer: {
    en: ["The metadata of {{issuer}} names another issuer, {{other}}."],
    ko: ["{{issuer}} 제공자의 메타데이터에 다른 발급자({{other}})가 적혀 있습니다."],
  },
  oauth_authorization_failed: {
    en: ["The provider answered with {{error}}.[[ It said: “{{quote}}”]]"],
    ko: ["제공자가 {{error}} 오류로 응답했습니다.[[ 제공자의 설명: “{{quote}}”]]"],
  },
  oauth_code_missing: {
    en: ["The provider answered with no code.[[ It said: “{{quote}}”]]"],
    ko: ["제공자의 응답에 인가 코드가 없습니다.[[ 제공자의 설명: “{{quote}}”]]"],
  },
  oauth_token_refused: {
    en: ["The provider answered the token request with {{error}}.[[ It said: “{{quote}}”]]"],
    ko: ["제공자가 토큰 요청에 {{error}} 오류로 응답했습니다.[[ 제공자의 설명: “{{quote}}”]]"],
  },
  oauth_token_missing: {
    en: ["The provider answered the token request with HTTP {{status}} and no token.[[ It said: “{{quote}}”]]"],
    ko: ["제공자가 토큰 요청에 토큰 없이 응답했습니다(HTTP {{status}}).[[ 제공자의 설명: “{{quote}}”]]"],
  },
} as const;
