import { localize } from "../../../i18n/locale.ts";

export const t = {
  health: localize("The last 30 days", "최근 30일"),
  healthHint: localize(
    "Madang makes a handshake with each published server and lists its tools, without credentials.",
    "마당이 공개된 서버마다 인증 정보 없이 핸드셰이크하고 도구 목록을 받아 봅니다.",
  ),
  noChecks: localize("No history yet", "아직 점검 기록이 없습니다"),
  checksSoon: localize("It starts with the next scheduled check.", "다음 정기 점검부터 기록됩니다."),
  checksOncePublished: localize("Checks run while the server is published.", "서버가 공개된 동안 점검합니다."),
  drifted: localize(
    "The server now offers other tools, prompts, apps or instructions than were approved. You keep getting the approved ones.",
    "서버의 도구, 프롬프트, 앱 또는 지침이 승인된 것과 달라졌습니다. 사용자에게는 계속 승인된 내용만 제공됩니다.",
  ),
  driftedForOwner: localize(
    "The server now offers other tools, prompts, apps or instructions than this revision holds. Refresh to see what changed.",
    "서버의 도구, 프롬프트, 앱 또는 지침이 이 리비전과 달라졌습니다. 새로 불러와서 변경 내용을 확인하세요.",
  ),
  uptime: localize("Uptime", "가동률"),
  latency: localize("Latency", "응답 시간"),
  recentLatency: localize("Recent median latency", "최근 응답 시간 중앙값"),
  mean: localize("Daily mean", "일평균"),
  checks: localize("Checks", "점검 횟수"),
  lastCheck: localize("Last check", "마지막 점검"),
  latestChecks: localize("The latest checks", "최근 점검 기록"),
  time: localize("Time", "시각"),
  outcome: localize("Outcome", "결과"),

  usage: localize("How your tools are used", "도구 사용 현황"),
  usageHint: localize(
    "Counts over all users. Madang keeps no name, argument or result here.",
    "모든 사용자의 집계입니다. 이름, 인수, 결과는 담지 않습니다.",
  ),
  noCalls: localize("No tool was called in this period", "이 기간에 호출된 도구가 없습니다"),
  calls: localize("Calls", "호출"),
  callsADay: localize("Calls a day", "일별 호출"),
  succeeded: localize("Succeeded", "성공"),
  errors: localize("Errors", "오류"),
  errorRate: localize("Error rate", "오류율"),
  invalid: localize("Invalid arguments", "잘못된 인수"),
  invalidHint: localize(
    "Invalid arguments are a model's calls that did not fit the schema and were not sent. Many of them point to an unclear description.",
    "잘못된 인수는 스키마에 맞지 않아 보내지 않은 모델의 호출입니다. 많다면 설명이 불분명하다는 신호입니다.",
  ),
  medianLatency: localize("Median latency", "응답 시간 중앙값"),
  byTool: localize("By tool", "도구별"),
  tool: localize("Tool", "도구"),
  meanResult: localize("Mean result", "평균 결과 크기"),
  largestResult: localize("Largest result", "최대 결과 크기"),
};
