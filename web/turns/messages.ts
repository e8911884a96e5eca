import type { Usage } from "../../workers/contract/chat/records.ts";
import type { FailureCause } from "../../workers/contract/protocol/mcp.ts";
import { formatNumber, plural } from "../i18n/format.ts";
import { localize } from "../i18n/locale.ts";

export const t = {
  call: localize(
    (server: string, tool: string) => `Call of ${tool} on ${server}`,
    (server, tool) => `${server}의 ${tool} 호출`,
  ),
  status: {
    queued: localize("Queued", "실행 대기"),
    running: localize("Running", "실행 중"),
    waiting: localize("Waiting for you", "내 응답 대기"),
    done: localize("Done", "완료"),
    failed: localize("Failed", "실패"),
    declined: localize("Declined", "거절됨"),
    lapsed: localize("Lapsed", "만료됨"),
    stopped: localize("Stopped", "중지됨"),
    not_run: localize("Not run", "실행 안 함"),
    outcome_unknown: localize("Outcome unknown", "결과 알 수 없음"),
  },
  answerLater: localize("You can answer when the other calls have ended.", "다른 호출이 끝나면 응답할 수 있습니다."),
  inputRequest: {
    declined: localize(
      "You said no to the server's request, and the server decided the result.",
      "서버의 요청을 거절했습니다. 아래는 그 뒤에 서버가 보낸 결과입니다.",
    ),
    lapsed: localize(
      "The server's request closed before you answered. The tool may have run in part.",
      "응답하기 전에 서버의 요청이 닫혔습니다. 도구가 일부 실행되었을 수 있습니다.",
    ),
  },
  durationHint: localize(
    "From when the call was last sent to its result, with any time that the server spent waiting for you",
    "호출을 마지막으로 보낸 때부터 결과가 올 때까지이며, 서버가 내 응답을 기다린 시간도 포함합니다",
  ),
  progress: localize("Progress", "진행률"),
  taskRunning: localize("The server is working on it as a task.", "서버가 작업으로 처리하고 있습니다."),
  taskLimit: localize(
    (time: string) => `It goes on if you close this tab, and is cancelled if it has not finished by ${time}.`,
    (time) => `탭을 닫아도 계속되며, ${time}까지 끝나지 않으면 취소됩니다.`,
  ),
  log: localize("Server log", "서버 로그"),
  logsOmitted: localize(
    (count: number) => `${plural(count, "more line")} left out.`,
    (count) => `${formatNumber(count)}줄은 생략했습니다.`,
  ),
  samplingAnswer: localize(
    (model: string) => `What ${model} told the server`,
    (model) => `${model} 모델이 서버에 보낸 답변`,
  ),
  arguments: localize("Arguments", "인수"),
  edited: localize("Edited on approval", "승인하면서 수정함"),
  repaired: localize("Repaired", "보정됨"),
  original: localize("What the model sent", "모델이 보낸 내용"),
  result: localize("Result", "결과"),
  truncated: localize("This result is shortened.", "결과를 줄여서 표시했습니다."),
  wholeResult: localize("Download all of it", "전체 내려받기"),
  appCodeMissing: localize(
    "Madang's code for apps could not be loaded. Reload the page.",
    "앱을 실행하는 마당의 코드를 불러오지 못했습니다. 페이지를 새로 고쳐 주세요.",
  ),
  rawExchange: localize("Raw exchange", "원본 통신"),
  openLink: localize("Open", "열기"),
  attachLink: localize("Attach", "첨부"),
  emptyResource: localize("The resource is empty.", "리소스가 비어 있습니다."),
  systemPrompt: localize("System prompt", "시스템 프롬프트"),
  systemSources: {
    user: localize("Your instructions", "내 지침"),
    madang: localize("Added by Madang", "마당이 더한 내용"),
    server: localize("Added by a server", "서버가 더한 내용"),
  },
  editAndRerun: localize("Edit and rerun", "수정해서 다시 실행"),
  run: localize("Run", "실행"),
  cancel: localize("Cancel", "취소"),

  approvalTitle: localize("Allow this call?", "이 호출을 허용할까요?"),
  approvalHint: localize(
    "This tool waits for your approval. Check its arguments first.",
    "승인해야 실행되는 도구입니다. 인수를 확인한 뒤 허용하거나 거절해 주세요.",
  ),
  allow: localize("Allow", "허용"),
  alwaysAllow: localize("Always allow", "항상 허용"),
  editArguments: localize("Edit arguments", "인수 수정"),
  allowEdited: localize("Allow with these arguments", "이 인수로 허용"),
  decline: localize("Decline", "거절"),
  formTitle: localize(
    (server: string) => `${server} asks for some details`,
    (server) => `${server} 서버가 정보를 요청합니다`,
  ),
  submit: localize("Submit", "제출"),
  urlTitle: localize(
    (server: string) => `${server} asks you to open a page`,
    (server) => `${server} 서버가 페이지를 열어 달라고 요청합니다`,
  ),
  open: localize(
    (host: string) => `Open ${host}`,
    (host) => `${host} 열기`,
  ),
  unsafeUrl: localize("This is not a web address, so it cannot be opened.", "웹 주소가 아니어서 열 수 없습니다."),
  finished: localize("I have finished", "완료했습니다"),
  authTitle: localize(
    (server: string) => `Connect to ${server} to go on`,
    (server) => `계속하려면 ${server} 서버에 연결하세요`,
  ),
  proceed: localize("Continue", "계속"),
  samplingTitle: localize(
    (server: string) => `${server} asks to use your model`,
    (server) => `${server} 서버가 내 모델을 쓰겠다고 요청합니다`,
  ),
  samplingHint: localize(
    (model: string, tokens: number) =>
      `${model} gets only what is below, and nothing of this dialogue. Its answer, of at most ${plural(tokens, "token")}, goes to the server and counts as your usage.`,
    (model, tokens) =>
      `${model} 모델에는 아래 내용만 전달하고 이 대화는 보내지 않습니다. 최대 ${formatNumber(tokens)}토큰의 답변이 서버로 가며, 내 사용량에 포함됩니다.`,
  ),
  samplingRoles: {
    system: localize("System prompt", "시스템 프롬프트"),
    user: localize("As the user", "사용자 역할"),
    assistant: localize("As the assistant", "어시스턴트 역할"),
  },
  askModel: localize("Accept", "수락"),

  request: localize("Request", "요청"),
  response: localize("Response", "응답"),
  finishReason: localize("Finish reason", "종료 사유"),
  assembled: localize("The streamed answer is shown put together.", "스트림으로 받은 답변을 하나로 합쳐서 표시합니다."),
  headers: localize("Headers", "헤더"),
  noResponse: localize("No response", "응답 없음"),
  noExchanges: localize(
    "No exchange is on record. Nothing was sent, or the trace has expired.",
    "기록된 통신이 없습니다. 보낸 요청이 없거나 트레이스가 만료되었습니다.",
  ),
};

/** The Korean for English texts that have no reason, such as those that the first release stored. */
export const KOREAN = {
  needsSignIn:
    "이 서버에 아직 로그인하지 않았거나, 로그인이 만료되었거나, 권한이 더 필요합니다. 로그인하면 호출을 이어서 실행합니다.",
  needsKey: "이 서버에 쓸 키가 없거나 서버가 키를 거부했습니다. 올바른 키를 저장하면 호출을 이어서 실행합니다.",
  needsOwner: "서버가 인증을 요구하거나 접근을 거부했습니다. 서버 소유자에게 인증 설정과 권한 확인을 요청해 주세요.",
  toldModel: "모델에 전달한 내용",
  mayHaveRun: "호출이 서버에 닿았다면 도구가 이미 실행되었을 수 있습니다.",
  misfit: "결과가 도구의 outputSchema와 맞지 않습니다. 서버에서 결과나 스키마를 고쳐야 합니다.",
};

/** The Korean for a result without a reason. Its cause alone does not tell whether the tool ran. */
export const KOREAN_CAUSES: Record<FailureCause, string> = {
  declined: "요청을 거절하여 호출을 끝냈습니다.",
  not_run: "호출을 마치기 전에 턴이 끝났습니다.",
  stopped: "도구가 응답하기 전에 호출을 중지했습니다. 도구가 이미 실행되었을 수 있습니다.",
  outcome_unknown: "호출이 도중에 끊겨 결과를 알 수 없습니다. 도구가 실행되었을 수 있어 다시 보내지 않았습니다.",
  tool_unavailable: "이 도구나 서버가 없어졌거나 꺼져 있어 호출하지 않았습니다.",
  invalid_call: "모델이 없는 도구를 골랐거나 인수를 잘못 만들어 호출하지 않았습니다.",
  too_many_rounds: "서버가 결과를 주지 않고 요청만 되풀이하여 호출을 그만두었습니다.",
};

export const formatUsage = localize(
  (usage: Usage) => `${formatNumber(usage.inputTokens)} tokens in, ${formatNumber(usage.outputTokens)} out`,
  (usage) => `입력 ${formatNumber(usage.inputTokens)} · 출력 ${formatNumber(usage.outputTokens)} 토큰`,
);
