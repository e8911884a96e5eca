import { localize } from "../i18n/locale.ts";

export const t = {
  app: localize(
    (server: string) => `App of ${server}`,
    (server) => `${server} 서버의 앱`,
  ),
  starting: localize("Starting the app…", "앱을 시작하는 중…"),
  fullScreen: localize("Full screen", "전체 화면"),
  exitFullScreen: localize("Exit full screen", "전체 화면 끝내기"),
  close: localize("Close the app", "앱 닫기"),
  open: localize("Open the app", "앱 열기"),
  restart: localize("Restart the app", "앱 다시 시작"),
  failed: localize("The app cannot be shown.", "앱을 표시할 수 없습니다."),
  silent: localize(
    (seconds: number) => `It did not connect within ${seconds} seconds. The browser's console may say why.`,
    (seconds) => `앱이 ${seconds}초 안에 연결하지 않았습니다. 브라우저 콘솔에서 원인을 확인할 수 있습니다.`,
  ),
  navigated: localize(
    "It tried to leave or reload its page, so it was stopped.",
    "앱이 자기 페이지를 벗어나거나 다시 불러오려고 해서 중지했습니다.",
  ),
  tookFocus: localize(
    "It kept taking the keyboard while you typed, so it was stopped.",
    "입력하는 동안 앱이 키보드 포커스를 계속 가져가서 중지했습니다.",
  ),
  flooded: localize(
    "It sent more messages than an app may, so it was stopped.",
    "앱이 허용된 것보다 많은 메시지를 보내서 중지했습니다.",
  ),

  callTitle: localize(
    (tool: string) => `The app asks to run ${tool}`,
    (tool) => `앱이 ${tool} 도구를 실행하려고 합니다`,
  ),
  messageTitle: localize("The app offers a message to send as yours", "앱이 내 이름으로 보낼 메시지를 제안합니다"),
  linkTitle: localize("The app asks to open a link", "앱이 링크를 열려고 합니다"),
  send: localize("Send this message", "이 메시지 보내기"),
  context: localize("What the app tells the model", "앱이 모델에 전달하는 내용"),
};
