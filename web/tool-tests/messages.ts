import { formatNumber, plural } from "../i18n/format.ts";
import { localize } from "../i18n/locale.ts";

export const t = {
  cases: localize("Cases", "케이스"),
  noCases: localize("No cases yet", "아직 케이스가 없습니다"),
  noCasesHint: localize(
    "Add one, save a turn from a chat, or give the listing starter prompts.",
    "직접 추가하거나, 채팅의 턴을 저장하거나, 서버 정보에 시작 프롬프트를 넣어 보세요.",
  ),
  addCase: localize("Add a case", "케이스 추가"),
  exportCases: localize("Export", "내보내기"),
  exportHint: localize(
    "Keep the cases in your repository, and run them from there.",
    "케이스를 저장소에 두고 그 파일로 실행할 수 있습니다.",
  ),
  editCase: localize("Edit the case", "케이스 수정"),
  deleteCase: localize("Delete the case", "케이스 삭제"),
  delete: localize("Delete", "삭제"),
  save: localize("Save", "저장"),
  starter: localize("Starter", "시작 프롬프트"),
  toolMissing: localize("Tool is gone", "없어진 도구"),
  prompt: localize("Prompt", "프롬프트"),
  promptHint: localize(
    "As a user would write it. It is sent as the first message of a dialogue.",
    "사용자가 쓸 법한 말로 적어 주세요. 대화의 첫 메시지로 전송됩니다.",
  ),
  expectedTool: localize("Expected tool", "기대하는 도구"),
  anyTool: localize("Any of its tools", "이 서버의 아무 도구"),
  noTool: localize("None of its tools", "이 서버의 도구를 쓰지 않음"),
  expectedArguments: localize("Expected arguments", "기대하는 인수"),
  argumentsHint: localize(
    "Optional. A JSON object of the values that must match; the model may send more.",
    "선택 사항입니다. 일치해야 하는 값만 JSON 객체로 적어 주세요. 모델이 다른 값을 더 보내도 됩니다.",
  ),
  notAnObject: localize(
    'Write a JSON object, such as {"city": "Seoul"}.',
    '{"city": "Seoul"}처럼 JSON 객체로 적어 주세요.',
  ),

  server: localize("Server", "서버"),
  saved: localize("The case is saved.", "케이스를 저장했습니다."),
  openTests: localize("Open the tests", "테스트 열기"),

  newRun: localize("New run", "새 실행"),
  newRunHint: localize("Models choose, and no tool is called.", "모델의 선택만 확인하고 도구는 호출하지 않습니다."),
  models: localize("Models", "모델"),
  repeats: localize("Times to ask each", "반복 횟수"),
  withSimilar: localize("Beside the most similar servers", "가장 비슷한 서버와 함께"),
  run: localize("Run the tests", "테스트 실행"),
  trials: localize(
    (count: number, more: boolean) => plural(count, "trial") + (more ? " or more" : ""),
    (count, more) => `시도 ${formatNumber(count)}회${more ? " 이상" : ""}`,
  ),
  stop: localize("Stop", "중지"),
  progress: localize(
    (done: number, total: number) => `${done} of ${plural(total, "trial")}`,
    (done, total) => `시도 ${total}회 중 ${done}회`,
  ),

  report: localize("Report", "보고서"),
  toolTests: localize("Tool tests", "도구 테스트"),
  noRuns: localize("No runs yet", "아직 실행한 적이 없습니다"),
  noRunsHint: localize(
    "A run shows whether models pick the right tool for each prompt, and send it the right arguments.",
    "모델이 프롬프트마다 알맞은 도구를 고르고 올바른 인수를 보내는지 확인할 수 있습니다.",
  ),
  noReport: localize("The author has run no tool tests.", "작성자가 도구 테스트를 실행하지 않았습니다."),
  olderReport: localize(
    (revision: number) => `This report is of an earlier revision. Revision ${revision} has not been tested here.`,
    (revision) => `이전 리비전의 보고서입니다. 리비전 ${revision}의 결과가 아닙니다.`,
  ),
  chooseRun: localize("Run to show", "표시할 실행"),
  runName: localize(
    (number: number, revision: number) => `Run ${number} · revision ${revision}`,
    (number, revision) => `실행 ${number} · 리비전 ${revision}`,
  ),
  score: localize(
    (passed: number, answered: number) => `${passed} of ${plural(answered, "answer")} passed`,
    (passed, answered) => `답변 ${answered}개 중 ${passed}개 통과`,
  ),
  repairedPasses: localize(
    (count: number) => `${count} after a repair`,
    (count) => `${count}개는 보정 후 통과`,
  ),
  passedAfterRepair: localize("Passed after a repair of", "보정 후 통과한 호출:"),
  wroteCallAsText: localize("wrote a call as text", "호출을 글로 썼습니다"),
  noAnswers: localize("No answers", "답변 없음"),
  statuses: {
    running: localize("Running", "실행 중"),
    done: localize("Finished", "완료"),
    stopped: localize("Stopped", "중지됨"),
    failed: localize("Ended early", "중단됨"),
  },
  tokens: localize(
    (count: number) => plural(count, "token"),
    (count) => `토큰 ${formatNumber(count)}개`,
  ),
  modelFailures: localize(
    (count: number) => `A model failed in ${plural(count, "trial")}. Failures are not counted as wrong choices.`,
    (count) => `시도 ${count}회에서 모델이 응답하지 못했습니다. 잘못된 선택으로 세지 않습니다.`,
  ),
  notices: {
    tool_search: localize("had to search for tools", "도구를 검색해야 했습니다"),
    tool_left_out: localize("was not given every tool", "일부 도구를 받지 못했습니다"),
  },
  beside: localize("Beside", "함께 제공한 서버"),
  noSimilar: localize("The market has no similar server.", "마켓에 비슷한 서버가 없습니다."),
  theirStarters: localize("The similar servers' starter prompts", "비슷한 서버의 시작 프롬프트"),
  confusions: localize("Calls that another tool took", "다른 도구가 가져간 호출"),
  meant: localize("Meant for", "기대한 도구"),
  chosen: localize("Taken by", "가져간 도구"),
  count: localize("Calls", "횟수"),

  passed: localize("Passed", "통과"),
  failed: localize("Failed", "실패"),
  unsteady: localize("Unsteady", "불안정"),
  waiting: localize("Waiting", "대기 중"),
  notAsked: localize("Not asked", "묻지 않음"),
  noAnswer: localize("No answer", "응답 없음"),
  rightTool: localize("Right tool", "올바른 도구"),
  validArguments: localize("Valid arguments", "유효한 인수"),
  better: localize("Better", "개선"),
  worse: localize("Worse", "악화"),
  same: localize("Same", "그대로"),
  was: localize(
    (score: string, revision: number) => `was ${score} on revision ${revision}`,
    (score, revision) => `리비전 ${revision}에서는 ${score}`,
  ),
  misses: {
    no_tool: localize("Called no tool", "도구를 호출하지 않음"),
    wrong_tool: localize("Chose", "대신 고른 도구:"),
    unknown_tool: localize("Made up", "지어낸 도구:"),
    invalid_arguments: localize("Sent invalid arguments to", "유효하지 않은 인수:"),
    other_arguments: localize("Sent other arguments to", "기대와 다른 인수:"),
  },
  modelFailed: localize("The model failed", "모델 오류"),
};
