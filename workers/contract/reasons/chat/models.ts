/** Why a model gave no answer. `quote` is the provider's own message. */
export const MODEL_REASONS = {
  model_key_refused: {
    code: "model_auth",
    en: [
      "The provider of {{model}} did not accept the API key.[[ (HTTP {{status}})]][[ {{quote}}]]",
      "Check the key: your own under Settings, or the operator's.",
    ],
    ko: [
      "{{model}} 모델의 제공자가 API 키를 거부했습니다[[(HTTP {{status}})]].[[ 원인: {{quote}}]]",
      "설정에 등록한 내 키나 운영자의 키를 확인해 주세요.",
    ],
  },
  model_access_denied: {
    code: "model_auth",
    en: [
      "The provider refused access to {{model}}.[[ (HTTP {{status}})]][[ {{quote}}]]",
      "Check what the key may use, and from which region.",
    ],
    ko: [
      "제공자가 {{model}} 모델에 대한 접근을 거부했습니다[[(HTTP {{status}})]].[[ 원인: {{quote}}]]",
      "이 키로 쓸 수 있는 모델과 지역을 확인해 주세요.",
    ],
  },
  model_region_refused: {
    code: "model_auth",
    en: [
      "The provider of {{model}} does not serve the region that this request came from.[[ (HTTP {{status}})]][[ {{quote}}]]",
      "Choose another model, or ask the operator to set LOCATION_HINT and then start a new dialogue.",
    ],
    ko: [
      "{{model}} 모델의 제공자가 이 요청이 나간 지역을 지원하지 않습니다[[(HTTP {{status}})]].[[ 원인: {{quote}}]]",
      "다른 모델을 선택하거나, 운영자에게 LOCATION_HINT 설정을 요청한 뒤 새 대화를 시작해 주세요.",
    ],
  },
  model_blocked_by_firewall: {
    code: "model_failed",
    en: [
      "A firewall or proxy in front of the provider of {{model}} blocked the request.[[ (HTTP {{status}})]][[ {{quote}}]]",
      "The key was not checked. Whoever runs that address must let Madang's requests through.",
    ],
    ko: [
      "{{model}} 모델 제공자 앞단의 방화벽이나 프록시가 요청을 막았습니다[[(HTTP {{status}})]].[[ 원인: {{quote}}]]",
      "키는 확인되지 않았습니다. 그 주소의 운영자가 마당의 요청을 허용해야 합니다.",
    ],
  },
  model_request_over_rate: {
    code: "model_failed",
    en: [
      "The request needs more tokens than the key may use on {{model}} in a minute.[[ (HTTP {{status}})]][[ {{quote}}]]",
      "Waiting will not help. Send less, switch off some tools, or have the provider raise the key's limit.",
    ],
    ko: [
      "이 요청 하나가 이 키로 {{model}} 모델에 1분 동안 쓸 수 있는 토큰을 넘습니다[[(HTTP {{status}})]].[[ 원인: {{quote}}]]",
      "기다려도 해결되지 않습니다. 내용을 줄이거나, 도구를 일부 끄거나, 제공자에게 한도 상향을 요청해 주세요.",
    ],
  },
  model_quota_spent: {
    code: "model_quota",
    en: [
      "The quota for {{model}} is spent.[[ (HTTP {{status}})]][[ {{quote}}]]",
      "Add credit at the provider, or choose another model.",
    ],
    ko: [
      "{{model}} 모델의 사용 한도를 모두 썼습니다[[(HTTP {{status}})]].[[ 원인: {{quote}}]]",
      "제공자에서 크레딧을 충전하거나 다른 모델을 선택해 주세요.",
    ],
  },
  model_busy: {
    code: "model_overloaded",
    en: [
      "{{model}} is overloaded or rate-limited.[[ (HTTP {{status}})]][[ {{quote}}]]",
      "Try again in a while, or choose another model.",
    ],
    ko: [
      "{{model}} 모델에 요청이 몰렸거나 요청 수 제한에 걸렸습니다[[(HTTP {{status}})]].[[ 원인: {{quote}}]]",
      "잠시 후 다시 시도하거나 다른 모델을 선택해 주세요.",
    ],
  },
  model_request_too_long: {
    code: "model_failed",
    en: [
      "The request is too long for {{model}}.[[ (HTTP {{status}})]][[ {{quote}}]]",
      "Send less, switch off some tools, or start a new dialogue.",
    ],
    ko: [
      "요청이 {{model}} 모델이 받을 수 있는 길이를 넘습니다[[(HTTP {{status}})]].[[ 원인: {{quote}}]]",
      "내용을 줄이거나, 도구를 일부 끄거나, 새 대화를 시작해 주세요.",
    ],
  },
  model_answer_broken: {
    code: "model_failed",
    en: ["The answer of {{model}} broke off.[[ (HTTP {{status}})]][[ {{quote}}]]", "Try again."],
    ko: ["{{model}} 모델의 답변이 도중에 끊겼습니다[[(HTTP {{status}})]].[[ 원인: {{quote}}]]", "다시 시도해 주세요."],
  },
  model_provider_down: {
    code: "model_failed",
    en: [
      "The provider of {{model}} failed.[[ (HTTP {{status}})]][[ {{quote}}]]",
      "Try again, or choose another model.",
    ],
    ko: [
      "{{model}} 모델의 제공자에서 오류가 발생했습니다[[(HTTP {{status}})]].[[ 원인: {{quote}}]]",
      "다시 시도하거나 다른 모델을 선택해 주세요.",
    ],
  },
  model_unknown: {
    code: "model_failed",
    en: [
      "The provider does not know {{model}}.[[ (HTTP {{status}})]][[ {{quote}}]]",
      "Check the model's name, and that the base URL includes its /v1.",
    ],
    ko: [
      "제공자에 {{model}} 모델이 없습니다[[(HTTP {{status}})]].[[ 원인: {{quote}}]]",
      "모델 이름이 맞는지, 기본 URL에 /v1이 들어 있는지 확인해 주세요.",
    ],
  },
  model_request_refused: {
    code: "model_failed",
    en: [
      "The provider of {{model}} refused the request.[[ (HTTP {{status}})]][[ {{quote}}]]",
      "The trace shows what was sent and answered.",
    ],
    ko: [
      "{{model}} 모델의 제공자가 요청을 거부했습니다[[(HTTP {{status}})]].[[ 원인: {{quote}}]]",
      "주고받은 내용은 트레이스에서 볼 수 있습니다.",
    ],
  },
  model_sent_no_json: {
    en: ["The provider sent something that is not JSON."],
    ko: ["제공자가 JSON이 아닌 내용을 보냈습니다."],
  },
  model_stream_ended: {
    en: ["The stream ended before the answer was complete.[[ The provider's finish reason: {{finishReason}}.]]"],
    ko: ["답변이 끝나기 전에 스트림이 닫혔습니다.[[ 제공자가 밝힌 종료 사유: {{finishReason}}.]]"],
  },
  model_unreachable: {
    code: "model_failed",
    en: ["The request to {{model}} failed. {{cause}}", "{{cause}}"],
    ko: ["{{model}} 모델에 요청하지 못했습니다. {{cause}}", "{{cause}}"],
  },
  model_silent: {
    code: "model_failed",
    en: [
      "{{model}} sent nothing for {{seconds}} seconds.",
      "Try again. For a slow model, the operator can raise MODEL_SILENCE_MS.",
    ],
    ko: [
      "{{model}} 모델이 {{seconds}}초 동안 아무것도 보내지 않았습니다.",
      "다시 시도해 주세요. 느린 모델이라면 운영자가 MODEL_SILENCE_MS 설정을 늘릴 수 있습니다.",
    ],
  },
  model_content_filtered: {
    code: "model_failed",
    en: [
      "The provider of {{model}} stopped the answer under its content policy.",
      "Reword the message, or choose another model.",
    ],
    ko: [
      "{{model}} 모델의 제공자가 콘텐츠 정책에 따라 답변을 중단했습니다.",
      "메시지를 고쳐 쓰거나 다른 모델을 선택해 주세요.",
    ],
  },
  model_internal_error: {
    code: "model_failed",
    en: ["Madang could not put this request to the model.", "The operator will find the cause in the log."],
    ko: ["마당이 모델에 요청을 보내지 못했습니다.", "운영자가 로그에서 원인을 확인할 수 있습니다."],
  },

  // Keys and caps.
  model_key_not_found: {
    code: "not_found",
    en: ["You have no key for {{provider}}."],
    ko: ["{{provider}} 제공자에 등록한 키가 없습니다."],
  },
  model_key_unreadable: {
    code: "model_auth",
    en: [
      "Your model key was sealed with a secret that this deployment no longer has.",
      "Enter the key again in Settings.",
    ],
    ko: ["모델 키를 암호화할 때 쓴 시크릿이 이 마당에 더 이상 없습니다.", "설정에서 키를 다시 입력해 주세요."],
  },
  model_key_test_silent: {
    code: "model_failed",
    en: ["The model said nothing in {{seconds}} seconds."],
    ko: ["모델이 {{seconds}}초 동안 아무 답도 하지 않았습니다."],
  },
  token_cap_unchecked: {
    code: "model_failed",
    en: ["Madang could not check today's token cap."],
    ko: ["마당이 오늘의 토큰 한도를 확인하지 못했습니다."],
  },
  user_token_cap_reached: {
    code: "quota_exceeded",
    en: [
      "This step needs about {{needed}} tokens, and {{used}} of your daily cap of {{limit}} are used.",
      "The cap starts again at midnight UTC. A model key of your own, added in Settings, has no cap.",
    ],
    ko: [
      "이 단계에는 약 {{needed}} 토큰이 필요한데, 내 일일 한도 {{limit}} 토큰 중 {{used}} 토큰을 이미 썼습니다.",
      "한도는 UTC 자정에 초기화됩니다. 설정에서 내 모델 키를 등록하면 한도 없이 쓸 수 있습니다.",
    ],
  },
  deployment_token_cap_reached: {
    code: "quota_exceeded",
    en: [
      "This step needs about {{needed}} tokens, and {{used}} of this deployment's daily cap of {{limit}} are used.",
      "The cap starts again at midnight UTC. A model key of your own, added in Settings, has no cap.",
    ],
    ko: [
      "이 단계에는 약 {{needed}} 토큰이 필요한데, 이 마당 전체의 일일 한도 {{limit}} 토큰 중 {{used}} 토큰을 이미 썼습니다.",
      "한도는 UTC 자정에 초기화됩니다. 설정에서 내 모델 키를 등록하면 한도 없이 쓸 수 있습니다.",
    ],
  },
} as const;
