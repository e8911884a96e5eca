/** The reasons of signing in, accounts, tokens and gateway clients. */
export const ACCOUNT_REASONS = {
  // These come from better-auth, in its words.
  wrong_email_or_password: { en: ["Invalid email or password"], ko: ["이메일 또는 비밀번호가 맞지 않습니다."] },
  wrong_password: { en: ["Invalid password"], ko: ["비밀번호가 맞지 않습니다."] },
  email_taken: {
    en: ["User already exists. Use another email."],
    ko: ["이미 가입된 이메일입니다. 다른 이메일을 사용해 주세요."],
  },
  reset_link_invalid: { en: ["Invalid token"], ko: ["링크가 만료되었거나 올바르지 않습니다."] },
  no_password: { en: ["Credential account not found"], ko: ["비밀번호 없이 가입한 계정입니다."] },
  return_url_refused: { en: ["Invalid callbackURL"], ko: ["로그인한 뒤 돌아갈 주소가 이 마당의 주소가 아닙니다."] },
  sign_in_origin_refused: {
    en: ["Invalid origin"],
    ko: ["이 주소에서는 로그인할 수 없습니다. 마당의 공식 주소로 열어 주세요."],
  },
  sign_in_failed: {
    en: ["The sign-in request failed ({{code}})."],
    ko: ["로그인 요청을 처리하지 못했습니다({{code}})."],
  },

  // Madang's own.
  sign_up_closed: { en: ["This Madang takes no new accounts."], ko: ["이 마당은 새 가입을 받지 않습니다."] },
  invitation_required: {
    en: ["Signing up here needs an invitation. Ask an admin for one."],
    ko: ["초대가 있어야 가입할 수 있습니다. 관리자에게 초대를 요청해 주세요."],
  },
  invitation_invalid: {
    en: ["This invitation is wrong, used or expired. Ask an admin for a new one."],
    ko: ["올바르지 않거나 이미 사용했거나 만료된 초대입니다. 관리자에게 새 초대를 요청해 주세요."],
  },
  provider_required: {
    en: ["Accounts here come only through single sign-on."],
    ko: ["이 마당은 통합 로그인으로만 가입할 수 있습니다."],
  },
  domain_not_allowed: {
    en: ["Signing up here needs an invitation, or an address of this organisation that a provider has verified."],
    ko: ["초대를 받았거나, 로그인 제공자가 확인한 이 조직의 이메일 주소가 있어야 가입할 수 있습니다."],
  },
  passwords_off: {
    code: "forbidden",
    en: ["Only admins use a password here. Everyone else uses single sign-on."],
    ko: ["이 마당에서는 관리자만 비밀번호를 씁니다. 다른 사용자는 통합 로그인을 이용해 주세요."],
  },
  account_deactivated: {
    en: ["This account has been deactivated. Ask an admin."],
    ko: ["비활성화된 계정입니다. 관리자에게 문의해 주세요."],
  },
  registration_restricted: {
    code: "forbidden",
    en: ["Only reviewers and admins register servers here.", "Ask one of them to register it."],
    ko: ["이 마당에서는 심사자와 관리자만 서버를 등록할 수 있습니다.", "심사자나 관리자에게 등록을 요청해 주세요."],
  },
  sign_in_provider_down: {
    code: "unavailable",
    en: [
      "{{provider}} did not answer with its OpenID configuration.",
      "Try again later. If it keeps failing, the operator should check OIDC_ISSUER.",
    ],
    ko: [
      "로그인 제공자({{provider}})에서 OpenID 설정을 받아 오지 못했습니다.",
      "나중에 다시 시도해 주세요. 계속 실패하면 운영자가 OIDC_ISSUER 설정을 확인해야 합니다.",
    ],
  },
  account_deleted: {
    code: "unauthenticated",
    en: ["This account has been deleted, so nothing was saved."],
    ko: ["삭제된 계정이어서 아무것도 저장하지 않았습니다."],
  },
  too_many_invitations: {
    code: "conflict",
    en: ["There are already {{limit}} unused invitations.", "Withdraw one that is no longer needed."],
    ko: ["사용하지 않은 초대가 이미 {{limit}}개 있습니다.", "필요 없는 초대를 철회해 주세요."],
  },
  invitations_off: {
    code: "conflict",
    en: ["Sign-up is closed, so an invitation would not work.", "Set SIGNUP to invite."],
    ko: ["가입을 받지 않도록 설정되어 있어 초대를 쓸 수 없습니다.", "SIGNUP 설정을 invite로 바꿔 주세요."],
  },
  invitation_not_found: { code: "not_found", en: ["There is no such invitation."], ko: ["초대를 찾을 수 없습니다."] },
  wrong_setup_token: {
    code: "forbidden",
    en: [
      "That is not this deployment's setup token.",
      "Use the link that was printed when Madang was started or deployed.",
    ],
    ko: ["이 마당의 설정 토큰이 아닙니다.", "마당을 시작하거나 배포할 때 출력된 링크를 사용해 주세요."],
  },
  already_set_up: {
    code: "conflict",
    en: ["Madang is already set up.", "An admin can change your role."],
    ko: ["이미 초기 설정을 마친 마당입니다.", "역할은 관리자가 바꿔 줄 수 있습니다."],
  },
  user_not_found: { code: "not_found", en: ["There is no such user."], ko: ["사용자를 찾을 수 없습니다."] },
  last_admin: {
    code: "conflict",
    en: ["The last admin must stay one.", "Make another active user an admin first."],
    ko: ["마지막 관리자는 관리자로 남아 있어야 합니다.", "먼저 다른 활성 사용자를 관리자로 지정해 주세요."],
  },
  api_token_invalid: {
    code: "unauthenticated",
    en: ["This API token is wrong, has expired or has been revoked.", "Make a new one in Settings."],
    ko: ["올바르지 않거나 만료되었거나 폐기된 API 토큰입니다.", "설정에서 새 토큰을 만들어 주세요."],
  },
  too_many_api_tokens: {
    code: "conflict",
    en: ["You have reached the limit of {{limit}} API tokens.", "Revoke one that you no longer use."],
    ko: ["API 토큰은 {{limit}}개까지만 만들 수 있습니다.", "쓰지 않는 토큰을 폐기해 주세요."],
  },
  api_token_not_found: { code: "not_found", en: ["You have no such API token."], ko: ["API 토큰을 찾을 수 없습니다."] },

  // The gateway and its clients.
  gateway_token_required: {
    code: "unauthenticated",
    en: [
      "The gateway needs a token.",
      "Let the client sign in by OAuth, or send an API token as Authorization: Bearer <token>.",
    ],
    ko: [
      "게이트웨이를 쓰려면 토큰이 필요합니다.",
      "클라이언트에서 OAuth로 로그인하거나, API 토큰을 Authorization: Bearer <token> 헤더로 보내 주세요.",
    ],
  },
  gateway_token_invalid: {
    code: "unauthenticated",
    en: [
      "This token is wrong, expired or revoked.",
      "Let the client sign in by OAuth, or send an API token as Authorization: Bearer <token>.",
    ],
    ko: [
      "올바르지 않거나 만료되었거나 폐기된 토큰입니다.",
      "클라이언트에서 OAuth로 로그인하거나, API 토큰을 Authorization: Bearer <token> 헤더로 보내 주세요.",
    ],
  },
  token_only_for_gateway: {
    code: "forbidden",
    en: ["This token opens only the gateway, at /mcp.", "Make a token with the scope api in Settings."],
    ko: ["이 토큰은 게이트웨이(/mcp)에서만 쓸 수 있습니다.", "설정에서 범위가 api인 토큰을 만들어 주세요."],
  },
  token_for_other_toolbox: {
    code: "forbidden",
    en: [
      "This token opens only the toolbox {{toolbox}}.",
      "Use that toolbox's URL, or connect the client again to the toolbox that you want.",
    ],
    ko: [
      "이 토큰으로는 {{toolbox}} 도구함만 쓸 수 있습니다.",
      "그 도구함의 URL을 쓰거나, 원하는 도구함에 클라이언트를 다시 연결해 주세요.",
    ],
  },
  token_expires_before_client: {
    code: "forbidden",
    en: ["A token that expires cannot approve a client, which would outlast it.", "Approve the client in a browser."],
    ko: ["만료일이 있는 토큰으로는 그보다 오래 남는 클라이언트를 허용할 수 없습니다.", "브라우저에서 허용해 주세요."],
  },
  gateway_host_refused: {
    code: "forbidden",
    en: [
      "The gateway does not answer under this host name.",
      "Use {{url}}, or set PUBLIC_URL to the name that you use.",
    ],
    ko: ["이 호스트 이름으로는 게이트웨이를 쓸 수 없습니다.", "{{url}} 주소를 쓰거나, PUBLIC_URL 설정을 바꿔 주세요."],
  },
  gateway_oauth_off: {
    code: "not_found",
    en: ["OAuth needs a PUBLIC_URL on https or on this machine.", "Give the client an API token."],
    ko: [
      "OAuth를 쓰려면 PUBLIC_URL이 https 주소이거나 이 컴퓨터의 주소여야 합니다.",
      "클라이언트에 API 토큰을 입력해 주세요.",
    ],
  },
  client_refused: {
    code: "invalid_request",
    en: [
      "This client cannot sign in: {{quote}}.",
      "Remove Madang from the client and add it again, so that the client registers anew.",
    ],
    ko: [
      "클라이언트의 로그인 요청이 올바르지 않습니다.",
      "클라이언트에서 마당을 삭제한 뒤 다시 추가해 새로 등록되게 해 주세요.",
    ],
  },
  consent_expired: {
    code: "not_found",
    en: ["This request to connect is unknown or has expired.", "Start again from the client."],
    ko: ["알 수 없거나 만료된 연결 요청입니다.", "클라이언트에서 처음부터 다시 연결해 주세요."],
  },
  too_many_clients: {
    code: "conflict",
    en: ["You have reached the limit of {{limit}} authorized clients.", "Revoke one under Settings → Gateway."],
    ko: [
      "클라이언트는 {{limit}}개까지만 승인할 수 있습니다.",
      "설정 → 게이트웨이에서 쓰지 않는 클라이언트의 권한을 해제해 주세요.",
    ],
  },
  consent_already_given: {
    code: "conflict",
    en: ["This request has already been approved."],
    ko: ["이미 승인한 요청입니다."],
  },
  client_not_found: {
    code: "not_found",
    en: ["You have authorized no such client."],
    ko: ["승인한 클라이언트 중에 없습니다."],
  },
} as const;
