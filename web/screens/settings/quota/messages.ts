import type { StoredKind } from "../../../../workers/contract/storage.ts";
import { formatNumber, plural } from "../../../i18n/format.ts";
import { localize } from "../../../i18n/locale.ts";
import { t as settings } from "../messages.ts";

export const t = {
  title: settings.quota,
  description: localize(
    "How much you store, and what to delete to make room.",
    "저장한 양을 확인하고, 항목을 삭제해 공간을 확보할 수 있습니다.",
  ),
  teamDescription: localize(
    "A team has a quota of its own, for its servers and toolboxes.",
    "팀의 서버와 도구함은 팀의 할당량에 따로 계산됩니다.",
  ),
  whose: localize("Whose quota", "할당량 소유자"),
  mine: localize("Mine", "내 할당량"),
  bytesUsed: localize(
    (used: string, limit: string | null) => (limit ? `${used} of ${limit}` : `${used} stored`),
    (used, limit) => (limit ? `${limit} 중 ${used} 사용` : `${used} 사용`),
  ),
  serversUsed: localize(
    (used: number, limit: number | null) =>
      limit ? `${formatNumber(used)} of ${plural(limit, "server")}` : plural(used, "server"),
    (used, limit) =>
      limit ? `서버 ${formatNumber(limit)}개 중 ${formatNumber(used)}개` : `서버 ${formatNumber(used)}개`,
  ),
  serversHint: localize("Drafts and linked servers count too.", "초안과 링크된 서버도 포함됩니다."),
  kinds: {
    dialogue: localize("Dialogues", "대화"),
    share: localize("Shares", "공유 링크"),
    server: localize("Servers", "서버"),
    toolbox: localize("Toolboxes", "도구함"),
    account: localize("Review log", "심사 기록"),
  } satisfies Record<StoredKind, string>,
  nothingStored: localize("Nothing is stored yet.", "아직 저장한 것이 없습니다."),
  notInForce: localize("No quota applies on this Madang.", "이 마당에는 할당량이 적용되지 않습니다."),
  storageFull: localize(
    "The storage is full, so nothing new can be saved. Reading and deleting go on.",
    "저장 공간이 가득 차서 새로 저장할 수 없습니다. 읽기와 삭제는 계속할 수 있습니다.",
  ),
  serversFull: localize("No further server can be registered.", "서버를 더 등록할 수 없습니다."),
  dialogues: localize("Largest dialogues", "가장 큰 대화"),
  dialoguesHint: localize(
    "Each with its files and traces. A dialogue shrinks when its traces expire.",
    "파일과 트레이스를 포함한 크기입니다. 트레이스가 만료되면 크기가 줄어듭니다.",
  ),
  untitled: localize("Untitled dialogue", "제목 없는 대화"),
  noDialogues: localize("No dialogues", "대화가 없습니다"),
  lastUsed: localize(
    (when: string) => `Last used ${when}`,
    (when) => `${when} 사용`,
  ),
  servers: localize("Servers", "서버"),
  serversListHint: localize(
    "Each with its revisions, apps and tests, the largest first.",
    "리비전과 앱, 테스트를 포함한 크기이며 큰 것부터 보여 줍니다.",
  ),
  noServers: localize("No servers", "서버가 없습니다"),
};
