/** The reasons of dialogues and their turns. */
export const DIALOGUE_REASONS = {
  dialogue_not_found: { code: "not_found", en: ["There is no such dialogue."], ko: ["대화를 찾을 수 없습니다."] },
  file_not_found: {
    code: "not_found",
    en: ["This dialogue has no such file."],
    ko: ["이 대화에는 그런 파일이 없습니다."],
  },
  comparison_not_found: {
    code: "not_found",
    en: ["There is no such comparison.", "Its dialogues may have been deleted."],
    ko: ["비교를 찾을 수 없습니다.", "비교에 속한 대화가 삭제되었을 수 있습니다."],
  },
  share_not_found: {
    code: "not_found",
    en: ["There is no such share.", "Its link may be incomplete, or it may have been revoked."],
    ko: ["공유된 대화를 찾을 수 없습니다.", "링크가 잘렸거나 폐기되었을 수 있습니다."],
  },
  nothing_to_share: {
    code: "conflict",
    en: ["This dialogue has no message to share yet."],
    ko: ["이 대화에는 아직 공유할 메시지가 없습니다."],
  },
  changed_before_sharing: {
    code: "conflict",
    en: ["The dialogue has changed meanwhile, so nothing was shared.", "Look it over, and share it again."],
    ko: ["그사이 대화가 바뀌어 공유하지 않았습니다.", "내용을 확인한 뒤 다시 공유해 주세요."],
  },
  too_many_shares: {
    code: "conflict",
    en: ["You have reached the limit of {{limit}} shares.", "Revoke one in Settings."],
    ko: ["공유 링크가 한도인 {{limit}}개에 이르렀습니다.", "설정에서 쓰지 않는 링크를 폐기해 주세요."],
  },
  no_turn_yet: { code: "not_found", en: ["This dialogue has had no turn."], ko: ["이 대화에는 아직 턴이 없습니다."] },
  trace_not_found: {
    code: "not_found",
    en: ["turn: This dialogue has no trace of such a turn."],
    ko: ["이 턴의 트레이스가 없습니다."],
  },
  dialogue_server_not_found: {
    code: "not_found",
    en: ['servers: There is no server "{{slug}}".'],
    ko: ["선택한 {{slug}} 서버를 찾을 수 없습니다."],
  },
  dialogue_toolbox_gone: {
    code: "conflict",
    en: ["This dialogue's toolbox, {{toolbox}}, is no longer available.", "Choose another toolbox for the dialogue."],
    ko: ["이 대화의 도구함({{toolbox}})은 더 이상 사용할 수 없습니다.", "다른 도구함을 선택해 주세요."],
  },
  dialogue_model_gone: {
    code: "conflict",
    en: ["This dialogue's model, {{model}}, is no longer available.", "Choose another model for the dialogue."],
    ko: ["이 대화의 모델({{model}})은 더 이상 사용할 수 없습니다.", "다른 모델을 선택해 주세요."],
  },
  turn_running: {
    code: "conflict",
    en: ["A turn is running in this dialogue.", "Wait for it to end, or stop it."],
    ko: ["이 대화에서 턴이 진행 중입니다.", "끝날 때까지 기다리거나 중지해 주세요."],
  },
  not_last_turn: {
    code: "conflict",
    en: ["replaces: Only the last turn can be retried or edited."],
    ko: ["마지막 턴만 다시 시도하거나 수정할 수 있습니다."],
  },
  message_too_long: {
    code: "too_large",
    en: ["text: Over the limit of {{limit}} characters."],
    ko: ["메시지가 한도인 {{limit}}자를 넘습니다."],
  },
  call_server_not_found: {
    code: "not_found",
    en: ['call.server: There is no server "{{slug}}".'],
    ko: ["호출할 {{slug}} 서버를 찾을 수 없습니다."],
  },
  call_tool_not_found: {
    code: "not_found",
    en: ['call.tool: {{slug}} has no tool "{{tool}}", or it is switched off in your toolbox.'],
    ko: ["{{slug}} 서버에 {{tool}} 도구가 없거나, 도구함에서 꺼져 있습니다."],
  },
  request_closed: {
    code: "conflict",
    en: ["This request is no longer open: it has been answered, or its turn has ended."],
    ko: ["이미 응답했거나 턴이 끝나 닫힌 요청입니다."],
  },
  request_not_found: {
    code: "not_found",
    en: ["This dialogue has made no such request."],
    ko: ["이 대화에는 그런 요청이 없습니다."],
  },
  edited_arguments_too_large: {
    code: "too_large",
    en: ["arguments: Over the limit of {{kilobytes}} KB for edited arguments."],
    ko: ["수정한 인수가 한도인 {{kilobytes}} KB를 넘습니다."],
  },
  turn_interrupted: {
    code: "recovery_failed",
    en: [
      "The turn was interrupted more than {{limit}} times, so Madang gave it up.",
      "What was said so far is kept. Send the message again.",
    ],
    ko: [
      "턴이 {{limit}}번 넘게 중단되어 더 진행하지 않았습니다.",
      "지금까지의 내용은 남아 있습니다. 메시지를 다시 보내 주세요.",
    ],
  },
  turn_internal_error: {
    code: "recovery_failed",
    en: [
      "Madang met an internal error and could not go on with the turn.",
      "What was said so far is kept. Send the message again.",
    ],
    ko: [
      "마당에서 내부 오류가 발생해 턴을 계속하지 못했습니다.",
      "지금까지의 내용은 남아 있습니다. 메시지를 다시 보내 주세요.",
    ],
  },
  turn_from_newer_version: {
    code: "recovery_failed",
    en: [
      "A newer version of Madang began this turn, and the version that runs now cannot go on with it.",
      "What was said so far is kept. Send the message again.",
    ],
    ko: [
      "더 새로운 버전의 마당에서 시작한 턴이어서 지금 버전으로는 이어 갈 수 없습니다.",
      "지금까지의 내용은 남아 있습니다. 메시지를 다시 보내 주세요.",
    ],
  },
  turn_model_gone: {
    code: "model_failed",
    en: ["The model {{model}} is no longer available.", "Choose another model for this dialogue."],
    ko: ["{{model}} 모델은 더 이상 사용할 수 없습니다.", "이 대화에 쓸 다른 모델을 선택해 주세요."],
  },
} as const;
