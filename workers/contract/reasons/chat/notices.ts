/** What a turn tells its user along the way, and the notes in its trace. */
export const NOTICE_REASONS = {
  model_retried: { en: ["Trying again. {{cause}}"], ko: ["다시 시도합니다. {{cause}}"] },
  turn_recovered: {
    en: ["Madang restarted, and the turn goes on."],
    ko: ["마당이 다시 시작되어, 중단되었던 턴을 이어서 진행합니다."],
  },
  turn_shortened: {
    en: [
      "This turn alone is too long for the model's context window, so the model got a shortened copy of it and nothing earlier.",
    ],
    ko: ["이번 턴만으로도 모델의 컨텍스트를 넘어, 이전 대화는 빼고 이번 턴도 줄여서 보냈습니다."],
  },
  history_left_out: {
    en: ["The dialogue is longer than the model's context window, so the model got only this turn."],
    ko: ["대화가 모델의 컨텍스트보다 길어 이번 턴만 보냈습니다."],
  },
  history_shortened: {
    en: ["The dialogue is longer than the model's context window, so the model got only the last {{turns}} turns."],
    ko: ["대화가 모델의 컨텍스트보다 길어 최근 {{turns}}개 턴만 보냈습니다."],
  },
  attachments_shortened: {
    en: ["The model got only the beginning of {{names}}, because the whole is too long for its context window."],
    ko: ["모델의 컨텍스트에 다 들어가지 않아 앞부분만 보냈습니다: {{names}}"],
  },
  tools_left_out: {
    en: ["Left out {{tools}}[[ and {{more}} more]]. {{cause}}"],
    ko: ["모델에 제공하지 않은 도구: {{tools}}[[ 외 {{more}}개]]. {{cause}}"],
  },
  model_calls_no_tools: { en: ["This model cannot call tools."], ko: ["이 모델은 도구를 호출할 수 없습니다."] },
  input_schema_not_object: {
    en: ["Its input schema describes a value of type {{types}}, but a tool's arguments are an object."],
    ko: ["도구의 인수는 객체여야 하는데, 입력 스키마의 타입이 {{types}}입니다."],
  },
  input_schema_too_long: {
    en: ["Its input schema is longer than {{limit}} characters."],
    ko: ["입력 스키마가 {{limit}}자보다 깁니다."],
  },
  model_takes_no_images: {
    en: ["An image was not shown to the model: it takes no images, or its provider refused one."],
    ko: ["모델이 이미지를 받지 않거나 제공자가 거부하여 이미지를 빼고 보냈습니다."],
  },
  images_over_count: {
    en: ["An image was not shown to the model: it gets at most {{limit}} at a time."],
    ko: ["모델에는 이미지를 한 번에 {{limit}}장까지만 보낼 수 있어 일부를 빼고 보냈습니다."],
  },
  image_format_left_out: {
    en: ["An image was not shown to the model: it takes only PNG, JPEG, GIF and WebP."],
    ko: ["모델은 PNG, JPEG, GIF, WebP만 받으므로 다른 형식의 이미지를 빼고 보냈습니다."],
  },
  image_size_left_out: {
    en: ["An image was not shown to the model: the image is too large."],
    ko: ["너무 큰 이미지가 있어 빼고 보냈습니다."],
  },
  server_gone: { en: ["{{slug}} is no longer available."], ko: ["{{slug}} 서버를 더 이상 사용할 수 없습니다."] },
  server_not_refreshed: { en: ["{{slug}}: {{cause}}"], ko: ["{{slug}}: {{cause}}"] },
  toolbox_searched: {
    en: [
      "The toolbox has {{count}} tools, too many to send to this model, so it searches for the ones it needs.[[ {{dropped}} that it loaded earlier no longer fit, and must be found again.]]",
    ],
    ko: [
      "도구함의 도구 {{count}}개를 한꺼번에 보낼 수 없어, 모델이 필요한 도구를 검색해서 사용합니다.[[ 앞서 불러온 도구 중 {{dropped}}개는 자리가 없어 다시 검색해야 합니다.]]",
    ],
  },
  task_poll_failed: {
    en: ["Madang could not ask for the task's status, and will try again. {{cause}}"],
    ko: ["작업 상태를 확인하지 못해 잠시 뒤 다시 시도합니다. {{cause}}"],
  },
  exchange_stopped: { en: ["Stopped."], ko: ["중지했습니다."] },
  exchange_cancelled: { en: ["Cancelled."], ko: ["취소했습니다."] },
} as const;
