/** The reasons of backing up and restoring. */
export const BACKUP_REASONS = {
  backup_session_ended: {
    code: "forbidden",
    en: [
      "This backup or restore has expired, has ended, or was replaced by a newer restore.",
      "Run the command again.",
    ],
    ko: ["이 백업 또는 복원은 만료되었거나, 끝났거나, 새 복원으로 대체되었습니다.", "명령을 다시 실행해 주세요."],
  },
  backup_secret_mismatch: {
    code: "forbidden",
    en: ["This Madang has another MADANG_SECRET than the command.", "Give both the same one."],
    ko: ["이 마당의 MADANG_SECRET이 명령에 준 것과 다릅니다.", "양쪽에 같은 값을 설정해 주세요."],
  },
  backup_step_unknown: {
    code: "invalid_request",
    en: ['This Madang cannot take the step "{{step}}" now.', "Use the madang command of the version that it runs."],
    ko: ["이 마당은 지금 {{step}} 단계를 실행할 수 없습니다.", "이 마당과 같은 버전의 madang 명령을 사용해 주세요."],
  },
  backup_store_unknown: {
    code: "invalid_request",
    en: ['This Madang has no table or store "{{name}}".', "If it was upgraded just now, run the command again."],
    ko: ["이 마당에 없는 테이블 또는 저장소입니다: {{name}}", "방금 업그레이드했다면 명령을 다시 실행해 주세요."],
  },
  restore_needs_empty_madang: {
    code: "conflict",
    en: ["This Madang has users, so nothing was restored.", "Restore into a new one, before anyone signs up."],
    ko: ["이 마당에는 사용자가 있어 복원하지 않았습니다.", "아무도 가입하지 않은 새 마당에 복원해 주세요."],
  },
  restore_unfinished: {
    code: "conflict",
    en: ["This Madang is being restored from a backup.", "Try again once madang restore has finished."],
    ko: ["이 마당은 백업에서 복원되는 중입니다.", "madang restore가 끝난 뒤 다시 시도해 주세요."],
  },
  turn_not_restored: {
    code: "recovery_failed",
    en: [
      "This turn was still running when the backup that Madang was restored from was taken.",
      "What was said so far is kept. Send the message again.",
    ],
    ko: [
      "마당을 복원한 백업을 만들 때 이 턴은 아직 진행 중이었습니다.",
      "지금까지의 내용은 남아 있습니다. 메시지를 다시 보내 주세요.",
    ],
  },
} as const;
