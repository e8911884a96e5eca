import { localize } from "../../i18n/locale.ts";

export const t = {
  title: localize("Let this client use your toolbox?", "이 클라이언트에 도구함 사용을 허용할까요?"),
  meaning: localize(
    "It will call the tools that you allow, as you, also on servers that you add later. It never sees your keys or dialogues.",
    "허용한 도구를 내 권한으로 호출하며, 나중에 추가하는 서버도 포함됩니다. 키와 대화는 볼 수 없습니다.",
  ),
  name: localize("It calls itself", "클라이언트가 밝힌 이름"),
  returnsTo: localize("Access goes to", "권한을 받는 곳"),
  account: localize("Your account", "내 계정"),
  toolbox: localize("Toolbox", "도구함"),
  noToolbox: localize(
    (id: string) => `This account has no toolbox ${id}. Check the URL in the client, or sign in to another account.`,
    (id) => `이 계정에는 ${id} 도구함이 없습니다. 클라이언트에 입력한 URL을 확인하거나 다른 계정으로 로그인해 주세요.`,
  ),
  servers: localize("Its enabled servers", "사용 중인 서버"),
  noServers: localize("None yet", "아직 없음"),
  caution: localize(
    "A client can take any name. Allow it only if you just started this, and know where access goes.",
    "이름은 클라이언트가 마음대로 정할 수 있습니다. 방금 직접 시작했고 권한을 받는 곳을 알 때만 허용하세요.",
  ),
  allow: localize("Allow", "허용"),
  deny: localize("Deny", "거부"),
  revocable: localize(
    "You can revoke it in Settings, under Gateway.",
    "설정의 게이트웨이에서 언제든 폐기할 수 있습니다.",
  ),
  returning: localize(
    "Returning to the client. You can close this page.",
    "클라이언트로 돌아갑니다. 이 페이지는 닫아도 됩니다.",
  ),
};
