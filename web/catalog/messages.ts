import { formatNumber, plural } from "../i18n/format.ts";
import { localize } from "../i18n/locale.ts";

export const t = {
  catalog: localize("From other registries", "다른 레지스트리의 서버"),
  catalogHint: localize(
    "Nobody here has reviewed these, and Madang has not contacted them. Registering one makes it a private draft.",
    "이곳에서 심사하지 않았고 마당이 접속해 본 적도 없는 서버입니다. 등록하면 나만 보는 초안이 됩니다.",
  ),
  unreviewed: localize("Not reviewed", "미심사"),
  deprecated: localize("Deprecated", "지원 중단"),
  register: localize("Register", "등록"),
  registerNamed: localize(
    (name: string) => `Register ${name}`,
    (name) => `${name} 등록`,
  ),
  from: localize(
    (host: string) => `from ${host}`,
    (host) => `출처 ${host}`,
  ),
  entryHint: localize(
    "Check that you trust this address before you give it a key or sign in to it.",
    "키를 입력하거나 로그인하기 전에 믿을 수 있는 주소인지 확인해 주세요.",
  ),

  sources: localize("Catalog sources", "카탈로그 소스"),
  sourcesHint: localize(
    "Other MCP registries, whose remote servers people can find in the market and register. They are synced every 15 minutes. Nothing from them is published without a review.",
    "다른 MCP 레지스트리의 원격 서버를 마켓에서 찾아 등록할 수 있게 합니다. 15분마다 동기화하며, 심사 없이는 아무것도 공개되지 않습니다.",
  ),
  url: localize("Registry URL", "레지스트리 URL"),
  add: localize("Add", "추가"),
  noSources: localize("No sources yet", "아직 소스가 없습니다"),
  noSourcesHint: localize(
    "Add the official MCP Registry, or another Madang.",
    "공식 MCP 레지스트리나 다른 마당을 추가해 보세요.",
  ),
  entries: localize(
    (count: number) => plural(count, "server"),
    (count) => `서버 ${formatNumber(count)}개`,
  ),
  skipped: localize(
    (count: number) => `${formatNumber(count)} skipped`,
    (count) => `${formatNumber(count)}개 건너뜀`,
  ),
  synced: localize(
    (when: string) => `Synced ${when}`,
    (when) => `${when} 동기화`,
  ),
  notSynced: localize("Not synced yet", "아직 동기화하지 않음"),
  partlySynced: localize("More to read", "읽을 항목 남음"),
  failed: localize("Last sync failed", "최근 동기화 실패"),
  sync: localize("Sync now", "지금 동기화"),
  remove: localize("Remove", "삭제"),
  removeTitle: localize("Remove this source?", "이 소스를 삭제할까요?"),
  removeHint: localize(
    "Its servers leave the catalog. Those that were registered from it stay.",
    "이 소스의 서버가 카탈로그에서 사라집니다. 이미 등록한 서버는 그대로 남습니다.",
  ),
};
