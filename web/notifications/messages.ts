import type { Notification } from "../../workers/contract/activity/notifications.ts";
import { localize } from "../i18n/locale.ts";

export const t = {
  title: localize("Notifications", "알림"),
  markAll: localize("Mark all as read", "모두 읽음으로 표시"),
  unread: localize("Unread:", "읽지 않음:"),
};

export function sentenceOf({ action, server, detail }: Notification): string {
  switch (action) {
    case "review.requested":
      return localize(`${server} was submitted for review.`, `${server} 서버의 심사 요청이 들어왔습니다.`);
    case "review.decided":
      return detail === "approve"
        ? localize(`${server} was approved.`, `${server} 서버가 승인되었습니다.`)
        : localize(`${server} was rejected.`, `${server} 서버가 반려되었습니다.`);
    case "server.suspended":
      return localize(`${server} was suspended.`, `${server} 서버가 정지되었습니다.`);
    case "server.reinstated":
      return localize(`${server} is in the market again.`, `${server} 서버가 다시 공개되었습니다.`);
    case "server.drifted":
      return localize(`${server} has changed since its review.`, `${server} 서버가 심사 이후 달라졌습니다.`);
    case "server.offline":
      return localize(`${server} went offline.`, `${server} 서버가 응답하지 않았습니다.`);
  }
}
