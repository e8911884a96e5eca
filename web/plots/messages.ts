import { localize } from "../i18n/locale.ts";

export const t = {
  asTable: localize("Show as a table", "표로 보기"),
  day: localize("Day (UTC)", "날짜 (UTC)"),
  period: localize("Period", "기간"),
  days: localize(
    (count: number) => `${count} days`,
    (count) => `${count}일`,
  ),
  summary: localize(
    (title: string, day: string, value: string) => `${title}. The highest is ${value}, on ${day}.`,
    (title, day, value) => `${title}. 최고치는 ${day}의 ${value}입니다.`,
  ),
};
