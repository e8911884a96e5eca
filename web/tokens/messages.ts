import { plural } from "../i18n/format.ts";
import { localize } from "../i18n/locale.ts";

export const tokens = {
  title: localize("API tokens", "API 토큰"),
  description: localize(
    "For scripts, the CLI and gateway clients. Unless you limit it, a token can do all that you can.",
    "스크립트, CLI, 게이트웨이 클라이언트에서 씁니다. 제한하지 않은 토큰은 나와 같은 권한을 가집니다.",
  ),
  reference: localize("API reference", "API 레퍼런스"),
  name: localize("Token name", "토큰 이름"),
  create: localize("Create a token", "토큰 만들기"),
  limits: localize("Limit it", "제한하기"),
  opens: localize("It opens", "사용 범위"),
  scopes: { api: localize("Everything", "전체"), mcp: localize("Only the gateway", "게이트웨이만") },
  onlyToolbox: localize(
    (name: string) => `Only the toolbox ${name}`,
    (name) => `${name} 도구함만`,
  ),
  expiry: localize("It expires", "만료"),
  never: localize("Never", "없음"),
  inDays: localize(
    (days: number) => `In ${plural(days, "day")}`,
    (days) => `${days}일 후`,
  ),
  expires: localize(
    (when: string) => `Expires ${when}`,
    (when) => `${when} 만료`,
  ),
  expired: localize("Expired", "만료됨"),
  lastUsed: localize(
    (when: string) => `Last used ${when}`,
    (when) => `${when} 마지막 사용`,
  ),
  neverUsed: localize("No recorded use", "사용 기록 없음"),
  copyNow: localize("Copy this token now. It is not shown again.", "지금 토큰을 복사하세요. 다시 표시하지 않습니다."),
  empty: localize("You have no tokens", "토큰이 없습니다"),
  created: localize(
    (when: string) => `Created ${when}`,
    (when) => `${when} 생성`,
  ),
  revoke: localize("Revoke", "폐기"),
  revokeTitle: localize(
    (name: string) => `Revoke ${name}?`,
    (name) => `${name} 권한을 폐기할까요?`,
  ),
  revokeHint: localize(
    "Whatever uses this token stops working at once.",
    "이 토큰을 쓰는 프로그램이 즉시 동작을 멈춥니다.",
  ),
};
