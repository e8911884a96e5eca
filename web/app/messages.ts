import type { SignInError } from "../../workers/contract/toolboxes/toolbox.ts";
import { localize } from "../i18n/locale.ts";

export const t = {
  skip: localize("Skip to the content", "본문으로 건너뛰기"),
  navigation: localize("Main", "주 메뉴"),
  market: localize("Market", "마켓"),
  chat: localize("Chat", "채팅"),
  mine: localize("My servers", "내 서버"),
  teams: localize("Teams", "팀"),
  review: localize("Review", "심사"),
  settings: localize("Settings", "설정"),
  reference: localize("API reference", "API 레퍼런스"),
  register: localize("Register a server", "서버 등록"),
  waitingApprovals: (count: number) =>
    localize(`Waiting for your approval: ${count}`, `승인을 기다리는 호출: ${count}`),
  activity: localize("Activity", "활동 기록"),
  notifications: (unread: number) =>
    unread > 0
      ? localize(`Notifications, ${unread} unread`, `알림, 읽지 않음: ${unread}`)
      : localize("Notifications", "알림"),
  account: localize("Account", "계정"),
  signIn: localize("Sign in", "로그인"),
  signOut: localize("Sign out", "로그아웃"),
  otherLanguage: localize("한국어", "English"),
  dismiss: localize("Dismiss", "닫기"),
  notFound: localize("There is no such page", "페이지를 찾을 수 없습니다"),
  notFoundHint: localize("The link may be mistyped or out of date.", "주소가 잘못되었거나 오래된 링크일 수 있습니다."),
  forbidden: localize("Your role does not allow this page", "이 페이지를 볼 권한이 없습니다"),
  forbiddenHint: localize("An admin can change your role.", "관리자가 역할을 바꿔 줄 수 있습니다."),
  toMarket: localize("Go to the market", "마켓으로 가기"),
  broken: localize("This page could not be shown", "페이지를 표시하지 못했습니다"),
  reload: localize("Reload", "새로고침"),
};

export const CONNECT_ERRORS: Record<SignInError, string> = {
  start_failed: localize(
    "The sign-in could not be started. Connect again, or ask the server's owner to check its OAuth settings.",
    "로그인을 시작하지 못했습니다. 다시 연결하거나, 서버 소유자에게 OAuth 설정 확인을 요청해 주세요.",
  ),
  access_denied: localize(
    "The sign-in was declined at the provider, so nothing was connected.",
    "제공자 화면에서 로그인이 거절되어 연결하지 않았습니다.",
  ),
  invalid_state: localize(
    "This sign-in has expired, or was not started by you. Connect again.",
    "만료되었거나 본인이 시작하지 않은 로그인입니다. 다시 연결해 주세요.",
  ),
  client_refused: localize("The client could not be connected to Madang.", "클라이언트를 마당에 연결하지 못했습니다."),
  issuer_mismatch: localize(
    "The answer came from another provider than the one that was asked, so it was refused. Tell the server's owner.",
    "요청한 곳과 다른 제공자가 응답하여 거부했습니다. 서버 소유자에게 알려 주세요.",
  ),
  token_failed: localize(
    "The provider did not issue a token. Connect again, or ask the server's owner to check its OAuth client.",
    "제공자가 토큰을 발급하지 않았습니다. 다시 연결하거나, 서버 소유자에게 OAuth 클라이언트 확인을 요청해 주세요.",
  ),
};
