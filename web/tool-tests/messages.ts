import { formatNumber, plural } from "../i18n/format.ts";
import { say } from "../i18n/locale.ts";

export const t = {
  cases: say("Cases", "케이스"),
  noCases: say("No cases yet", "아직 케이스가 없습니다"),
  noCasesHint: say(
    "Add one, save a turn from a chat, or give the listing starter prompts.",
    "직접 추가하거나, 채팅의 턴을 저장하거나, 서버 정보에 시작 프롬프트를 넣어 보세요.",
  ),
  addCase: say("Add a case", "케이스 추가"),
  editCase: say("Edit the case", "케이스 수정"),
  deleteCase: say("Delete the case", "케이스 삭제"),
  delete: say("Delete", "삭제"),
  save: say("Save", "저장"),
  starter: say("Starter", "시작 프롬프트"),
  toolMissing: say("Tool is gone", "없어진 도구"),
  prompt: say("Prompt", "프롬프트"),
  promptHint: say(
    "As a user would write it. It is sent as the first message of a dialogue.",
    "사용자가 쓸 법한 말로 적어 주세요. 대화의 첫 메시지로 전송됩니다.",
  ),
  expectedTool: say("Expected tool", "기대하는 도구"),
  anyTool: say("Any of its tools", "이 서버의 아무 도구"),
  noTool: say("None of its tools", "이 서버의 도구를 쓰지 않음"),
  expectedArguments: say("Expected arguments", "기대하는 인수"),
  argumentsHint: say(
    "Optional. A JSON object of the values that must match; the model may send more.",
    "선택 사항입니다. 일치해야 하는 값만 JSON 객체로 적어 주세요. 모델이 다른 값을 더 보내도 됩니다.",
  ),
  notAnObject: say('Write a JSON object, such as {"city": "Seoul"}.', '{"city": "Seoul"}처럼 JSON 객체로 적어 주세요.'),

  server: say("Server", "서버"),
  saved: say("The case is saved.", "케이스를 저장했습니다."),
  openTests: say("Open the tests", "테스트 열기"),

  newRun: say("New run", "새 실행"),
  newRunHint: say("Models choose, and no tool is called.", "모델의 선택만 확인하고 도구는 호출하지 않습니다."),
  models: say("Models", "모델"),
  repeats: say("Times to ask each", "반복 횟수"),
  withSimilar: say("Beside the most similar servers", "가장 비슷한 서버와 함께"),
  run: say("Run the tests", "테스트 실행"),
  trials: say(
    (count: number, more: boolean) => plural(count, "trial") + (more ? " or more" : ""),
    (count, more) => `시도 ${formatNumber(count)}회${more ? " 이상" : ""}`,
  ),
  stop: say("Stop", "중지"),
  progress: say(
    (done: number, total: number) => `${done} of ${plural(total, "trial")}`,
    (done, total) => `시도 ${total}회 중 ${done}회`,
  ),

  report: say("Report", "보고서"),
  toolTests: say("Tool tests", "도구 테스트"),
  noRuns: say("No runs yet", "아직 실행한 적이 없습니다"),
  noRunsHint: say(
    "A run shows whether models pick the right tool for each prompt, and send it the right arguments.",
    "모델이 프롬프트마다 알맞은 도구를 고르고 올바른 인수를 보내는지 확인할 수 있습니다.",
  ),
  noReport: say("The author has run no tool tests.", "작성자가 도구 테스트를 실행하지 않았습니다."),
  olderReport: say(
    (revision: number) => `This report is of an earlier revision. Revision ${revision} has not been tested here.`,
    (revision) => `이전 리비전의 보고서입니다. 리비전 ${revision}의 결과가 아닙니다.`,
  ),
  chooseRun: say("Run to show", "표시할 실행"),
  runName: say(
    (number: number, revision: number) => `Run ${number} · revision ${revision}`,
    (number, revision) => `실행 ${number} · 리비전 ${revision}`,
  ),
  score: say(
    (passed: number, answered: number) => `${passed} of ${plural(answered, "answer")} passed`,
    (passed, answered) => `답변 ${answered}개 중 ${passed}개 통과`,
  ),
  noAnswers: say("No answers", "답변 없음"),
  statuses: {
    running: say("Running", "실행 중"),
    done: say("Finished", "완료"),
    stopped: say("Stopped", "중지됨"),
    failed: say("Ended early", "중단됨"),
  },
  tokens: say(
    (count: number) => plural(count, "token"),
    (count) => `토큰 ${formatNumber(count)}개`,
  ),
  modelFailures: say(
    (count: number) => `A model failed in ${plural(count, "trial")}. Failures are not counted as wrong choices.`,
    (count) => `시도 ${count}회에서 모델이 응답하지 못했습니다. 잘못된 선택으로 세지 않습니다.`,
  ),
  notices: {
    tool_search: say("had to search for tools", "도구를 검색해야 했습니다"),
    tool_left_out: say("was not given every tool", "일부 도구를 받지 못했습니다"),
  },
  beside: say("Beside", "함께 제공한 서버"),
  noSimilar: say("The market has no similar server.", "마켓에 비슷한 서버가 없습니다."),
  theirStarters: say("The similar servers' starter prompts", "비슷한 서버의 시작 프롬프트"),
  confusions: say("Calls that another tool took", "다른 도구가 가져간 호출"),
  meant: say("Meant for", "기대한 도구"),
  chosen: say("Taken by", "가져간 도구"),
  count: say("Calls", "횟수"),

  passed: say("Passed", "통과"),
  failed: say("Failed", "실패"),
  unsteady: say("Unsteady", "불안정"),
  waiting: say("Waiting", "대기 중"),
  notAsked: say("Not asked", "묻지 않음"),
  noAnswer: say("No answer", "응답 없음"),
  rightTool: say("Right tool", "올바른 도구"),
  validArguments: say("Valid arguments", "유효한 인수"),
  better: say("Better", "개선"),
  worse: say("Worse", "악화"),
  same: say("Same", "그대로"),
  was: say(
    (score: string, revision: number) => `was ${score} on revision ${revision}`,
    (score, revision) => `리비전 ${revision}에서는 ${score}`,
  ),
  misses: {
    no_tool: say("Called no tool", "도구를 호출하지 않음"),
    wrong_tool: say("Chose", "대신 고른 도구:"),
    unknown_tool: say("Made up", "지어낸 도구:"),
    invalid_arguments: say("Sent invalid arguments to", "유효하지 않은 인수:"),
    other_arguments: say("Sent other arguments to", "기대와 다른 인수:"),
  },
  modelFailed: say("The model failed", "모델 오류"),
};
