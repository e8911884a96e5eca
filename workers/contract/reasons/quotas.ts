/** `quota_exceeded` has one of the other reasons as its `cause`. */
export const QUOTA_REASONS = {
  quota_exceeded: { code: "conflict", en: ["{{cause}}", "{{cause}}"], ko: ["{{cause}}", "{{cause}}"] },
  storage_full: {
    en: [
      "There is no room left for this in the storage quota of {{megabytes}} MB.",
      "Delete dialogues or servers that you no longer need. Settings → Quota lists the largest.",
    ],
    ko: [
      "저장 공간 할당량 {{megabytes}} MB에 남은 공간이 부족합니다.",
      "필요 없는 대화나 서버를 삭제해 주세요. 설정 → 할당량에서 큰 항목을 볼 수 있습니다.",
    ],
  },
  team_storage_full: {
    en: [
      "The team {{team}} has no room left for this in its storage quota of {{megabytes}} MB.",
      "Delete servers that it no longer needs. Settings → Quota lists the largest.",
    ],
    ko: [
      "{{team}} 팀의 저장 공간 할당량 {{megabytes}} MB에 남은 공간이 부족합니다.",
      "필요 없는 서버를 삭제해 주세요. 설정 → 할당량에서 큰 항목을 볼 수 있습니다.",
    ],
  },
  servers_full: {
    en: ["The quota of servers, {{limit}}, is used up.", "Delete a server that you no longer need."],
    ko: ["서버 할당량 {{limit}}개를 모두 사용했습니다.", "필요 없는 서버를 삭제해 주세요."],
  },
  team_servers_full: {
    en: ["The team {{team}} has used up its quota of servers, {{limit}}.", "Delete a server that it no longer needs."],
    ko: ["{{team}} 팀이 서버 할당량 {{limit}}개를 모두 사용했습니다.", "필요 없는 서버를 삭제해 주세요."],
  },
} as const;
