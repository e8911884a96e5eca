/** The results of tool calls that Madang writes itself. The model reads the English. */
export const CALL_REASONS = {
  call_declined: {
    en: ["The user declined this call. The tool did not run."],
    ko: ["호출을 거절하여 도구를 실행하지 않았습니다."],
  },
  connecting_declined: {
    en: ["The user declined to connect to {{server}}. The tool did not run."],
    ko: ["{{server}} 서버 연결을 거절하여 도구를 실행하지 않았습니다."],
  },
  connecting_declined_after_sending: {
    en: ["The user declined to connect to {{server}}. The call had reached the server, so the tool may have run."],
    ko: ["{{server}} 서버 연결을 거절했습니다. 호출이 이미 서버에 전달되어 도구가 실행되었을 수 있습니다."],
  },
  page_declined: {
    en: ["The user did not open the page that this tool needs first."],
    ko: ["이 도구가 먼저 열어 달라고 한 페이지를 열지 않았습니다."],
  },
  call_never_began: {
    en: ["The turn ended before this call began. The tool did not run."],
    ko: ["호출하기 전에 턴이 끝나 도구를 실행하지 않았습니다."],
  },
  request_unanswered: {
    en: ["Declined: the turn ended before the user answered. The tool did not run."],
    ko: ["요청에 응답하기 전에 턴이 끝나 도구를 실행하지 않았습니다."],
  },
  request_unanswered_after_sending: {
    en: [
      "Declined: the turn ended before the user answered. The call had reached the server, so the tool may have run.",
    ],
    ko: ["요청에 응답하기 전에 턴이 끝났습니다. 호출이 이미 서버에 전달되어 도구가 실행되었을 수 있습니다."],
  },
  call_unfinished: {
    en: ["The turn ended before this call had a result. Its outcome is unknown."],
    ko: ["결과가 오기 전에 턴이 끝났습니다. 도구가 실행되었을 수 있습니다."],
  },
  call_stopped_before_sending: {
    en: ["The call was stopped before the tool ran."],
    ko: ["도구를 실행하기 전에 호출을 중지했습니다."],
  },
  call_stopped: {
    en: ["The call was stopped before the tool answered. The tool may have run."],
    ko: ["도구가 응답하기 전에 호출을 중지했습니다. 도구가 이미 실행되었을 수 있습니다."],
  },
  call_interrupted: {
    en: [
      "Madang restarted while this call was running, so its outcome is unknown: the tool may or may not have taken effect. It was not sent again.",
    ],
    ko: ["호출 도중 마당이 다시 시작되어 결과를 알 수 없습니다. 도구가 실행되었을 수 있어 다시 보내지 않았습니다."],
  },
  call_internal_error: {
    en: ["Madang could not finish this call, so its outcome is unknown."],
    ko: ["마당이 호출을 끝내지 못해 결과를 알 수 없습니다. 도구가 실행되었을 수 있습니다."],
  },
  call_server_gone: {
    en: ["The server {{server}} is no longer available."],
    ko: ["{{server}} 서버를 더 이상 사용할 수 없습니다."],
  },
  call_rounds_exceeded: {
    en: ["The server was still asking for input after {{limit}} rounds."],
    ko: ["서버가 {{limit}}번째에도 결과 대신 입력을 요청하여 호출을 그만두었습니다."],
  },
  call_postponed: {
    en: ["The server keeps putting the call off, without saying what it needs."],
    ko: ["서버가 무엇이 필요한지 알리지 않고 호출을 계속 미루고 있습니다."],
  },
  call_needs_session: {
    en: [
      "The tool failed: “{{quote}}” It asks its client something in the middle of a call, which stateless MCP does not allow. The server's owner can set its protocol version (pinnedProtocol) to {{version}}.",
    ],
    ko: [
      "도구가 실패했습니다: “{{quote}}” 이 도구는 호출 도중 클라이언트에 요청을 보내는데, 무상태 MCP에서는 할 수 없습니다. 서버 소유자가 프로토콜 버전(pinnedProtocol)을 {{version}} 버전으로 고정하면 됩니다.",
    ],
  },
  call_rpc_error: {
    en: ["The server answered with error {{code}}: {{quote}}"],
    ko: ["서버가 {{code}} 오류로 응답했습니다: {{quote}}"],
  },
  sampling_declined: {
    en: ["The user declined the server's request to use their model, so the tool could not finish."],
    ko: ["모델을 쓰겠다는 서버의 요청을 거절하여 도구가 끝까지 실행되지 않았습니다."],
  },
  sampling_failed: {
    en: ["The model could not answer the server's request, so the tool could not finish. {{cause}}"],
    ko: ["모델이 서버의 요청에 답하지 못해 도구가 끝까지 실행되지 않았습니다. {{cause}}"],
  },
  sampling_limit_reached: {
    en: ["Servers may ask for the model at most {{limit}} times in one turn."],
    ko: ["서버는 한 턴에 모델을 {{limit}}번까지만 요청할 수 있습니다."],
  },
  task_stopped: {
    en: ["The turn ended before the task did, so its server was asked to cancel it. The tool may have run in part."],
    ko: ["작업보다 턴이 먼저 끝나 서버에 작업 취소를 요청했습니다. 도구가 일부 실행되었을 수 있습니다."],
  },
  task_server_gone: {
    en: [
      "The server {{server}} is no longer available, so this call's task cannot be followed. The tool may have run.",
    ],
    ko: [
      "{{server}} 서버를 더 이상 사용할 수 없어 이 호출의 작업을 확인할 수 없습니다. 도구가 실행되었을 수 있습니다.",
    ],
  },
  task_timed_out: {
    en: [
      "The task had not finished after {{minutes}} min, so its server was asked to cancel it. The tool may have run in part.",
    ],
    ko: ["작업이 {{minutes}}분 안에 끝나지 않아 서버에 취소를 요청했습니다. 도구가 일부 실행되었을 수 있습니다."],
  },
  task_lost: {
    en: [
      "The server no longer knows this call's task[[: “{{quote}}”]]. The tool may have run, so it was not called again.",
    ],
    ko: [
      "서버가 이 호출의 작업을 더 이상 알지 못합니다[[: “{{quote}}”]]. 도구가 실행되었을 수 있어 다시 호출하지 않았습니다.",
    ],
  },
  task_failed: {
    en: ["The task failed.[[ Its server says: {{quote}}]]"],
    ko: ["작업이 실패했습니다.[[ 서버의 응답: {{quote}}]]"],
  },
  task_cancelled_by_server: {
    en: ["The task was cancelled at its server.[[ Its server says: {{quote}}]]"],
    ko: ["작업이 서버에서 취소되었습니다.[[ 서버의 응답: {{quote}}]]"],
  },

  // The model gets a longer text than these, from which it can correct its call or choose a tool.
  call_tool_not_offered: {
    en: ["The model called a tool that it was not offered. Nothing ran."],
    ko: ["모델이 제공되지 않은 도구를 골라 호출하지 않았습니다."],
  },
  call_arguments_invalid: {
    en: ["The model's arguments do not fit the tool's input schema. The tool did not run."],
    ko: ["모델이 만든 인수가 도구의 입력 스키마에 맞지 않아 호출하지 않았습니다."],
  },
  tools_found: {
    en: ["Tools loaded: {{count}}[[ ({{names}})]].[[ The context has no room for {{tooLarge}}.]]"],
    ko: ["도구 {{count}}개를 불러왔습니다[[({{names}})]].[[ 컨텍스트에 자리가 없어 뺀 도구: {{tooLarge}}]]"],
  },

  // These are a result's `warning`.
  output_missing: {
    en: ["The result does not fit the tool's outputSchema: {{path}} is missing."],
    ko: ["결과가 도구의 outputSchema와 맞지 않습니다. {{path}} 값이 없습니다."],
  },
  output_wrong_type: {
    en: ["The result does not fit the tool's outputSchema: {{path}} is {{actual}}, not {{expected}}."],
    ko: ["결과가 도구의 outputSchema와 맞지 않습니다. {{path}} 값이 {{expected}} 타입이 아닌 {{actual}} 타입입니다."],
  },
} as const;
