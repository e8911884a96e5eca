import { formatNumber, plural } from "../../../i18n/format.ts";
import { localize } from "../../../i18n/locale.ts";

export const t = {
  title: localize("Compare models", "모델 비교"),
  hint: localize(
    "One message goes to each model, in a dialogue of its own. You see where they choose different tools or arguments.",
    "메시지 하나를 모델마다 별도의 대화로 보냅니다. 어디에서 다른 도구나 인수를 고르는지 확인할 수 있습니다.",
  ),
  model: localize(
    (number: number) => `Model ${number}`,
    (number) => `모델 ${number}`,
  ),
  add: localize("Add a model", "모델 추가"),
  remove: localize(
    (number: number) => `Remove model ${number}`,
    (number) => `모델 ${number} 제외`,
  ),
  onlyOneModel: localize(
    "You have only one model, so it is compared with itself.",
    "모델이 하나뿐이어서 같은 모델끼리 비교합니다.",
  ),
  writeWarning: localize(
    "Each model makes its own calls, so a tool that writes may run once per model.",
    "모델마다 도구를 따로 호출하므로, 쓰기 도구가 모델 수만큼 실행될 수 있습니다.",
  ),
  newComparison: localize("New comparison", "새 비교"),
  models: localize("Models", "모델"),
  alone: localize(
    (name: string) => `Go on with ${name} alone`,
    (name) => `${name} 모델하고만 계속하기`,
  ),
  stop: localize(
    (name: string) => `Stop ${name}`,
    (name) => `${name} 중지`,
  ),
  toAll: localize("Goes to every model", "모든 모델에 보냅니다"),
  notSent: localize("Your last message did not reach this model.", "마지막 메시지가 이 모델에 전달되지 않았습니다."),
  sendAgain: localize("Send again", "다시 보내기"),
  status: {
    running: localize("Running", "실행 중"),
    waiting: localize("Waiting for you", "내 응답 대기"),
    failed: localize("Failed", "실패"),
    stopped: localize("Stopped", "중지됨"),
  },
  calls: localize(
    (count: number) => plural(count, "call"),
    (count) => `호출 ${formatNumber(count)}회`,
  ),
  timeHint: localize(
    "For the latest message. The time leaves out waiting for your approval.",
    "마지막 메시지 기준입니다. 승인을 기다린 시간은 포함하지 않습니다.",
  ),

  pending: localize("No difference in the calls so far.", "아직은 호출에 차이가 없습니다."),
  noCalls: localize("No model called a tool.", "어느 모델도 도구를 호출하지 않았습니다."),
  same: localize(
    "The models made the same calls, with the same arguments.",
    "모든 모델이 같은 도구를 같은 인수로 호출했습니다.",
  ),
  sameWhereFinished: localize(
    "The models that finished do not differ in their calls.",
    "답변을 마친 모델들의 호출에는 차이가 없습니다.",
  ),
  otherMessages: localize(
    "The columns end with different messages, so their calls are not compared.",
    "열마다 마지막 메시지가 달라 호출을 비교하지 않습니다.",
  ),
  tooFew: localize("Fewer than two models have an answer to compare.", "비교할 답변이 있는 모델이 둘 미만입니다."),
  otherTools: localize(
    (number: number) => `The models chose different tools at call ${number}.`,
    (number) => `${number}번째 호출에서 서로 다른 도구를 골랐습니다.`,
  ),
  otherArguments: localize(
    (number: number, tool: string) => `The models gave ${tool} different arguments at call ${number}.`,
    (number, tool) => `${number}번째 호출에서 ${tool}에 서로 다른 인수를 넘겼습니다.`,
  ),
  noCall: localize("no call", "호출 없음"),
  notGiven: localize("not given", "넘기지 않음"),
};
