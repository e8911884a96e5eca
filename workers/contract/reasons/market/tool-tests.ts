/** The reasons of tool tests: their cases and runs. */
export const TOOL_TEST_REASONS = {
  too_many_cases: {
    code: "conflict",
    en: ["A server can have at most {{limit}} saved cases.", "Delete one first."],
    ko: ["케이스는 서버마다 {{limit}}개까지만 저장할 수 있습니다.", "먼저 다른 케이스를 삭제해 주세요."],
  },
  case_exists: {
    code: "conflict",
    en: ["This server already has a case with that prompt.", "Edit that one."],
    ko: ["같은 프롬프트의 케이스가 이미 있습니다.", "그 케이스를 수정해 주세요."],
  },
  case_not_found: {
    code: "not_found",
    en: ["This server has no such case."],
    ko: ["이 서버에는 그런 케이스가 없습니다."],
  },
  case_is_starter: {
    code: "conflict",
    en: [
      "This case is one of the listing's starter prompts.",
      "Change it in the listing, or save a case with the same prompt to expect something else of it.",
    ],
    ko: [
      "등록 정보의 시작 프롬프트에서 온 케이스입니다.",
      "등록 정보에서 바꾸거나, 같은 프롬프트로 케이스를 저장해 기대 결과를 새로 정해 주세요.",
    ],
  },
  no_tools_to_test: {
    code: "conflict",
    en: ["This server has no tools to test.", "Connect to it and refresh it."],
    ko: ["이 서버에는 테스트할 도구가 없습니다.", "서버에 연결한 뒤 새로 고쳐 주세요."],
  },
  no_cases: {
    code: "conflict",
    en: ["This server has no test cases.", "Add a case or a starter prompt."],
    ko: ["이 서버에는 테스트 케이스가 없습니다.", "케이스나 시작 프롬프트를 추가해 주세요."],
  },
  run_not_found: {
    code: "not_found",
    en: ["This server has no such test run.", "Old runs are dropped."],
    ko: ["이 서버에는 그런 테스트 실행이 없습니다.", "오래된 실행은 삭제됩니다."],
  },
  run_in_progress: {
    code: "conflict",
    en: ["This server's tests are already running.", "Wait for that run, or stop it."],
    ko: ["이 서버의 테스트가 이미 실행 중입니다.", "끝날 때까지 기다리거나 중지해 주세요."],
  },
  run_interrupted: {
    code: "recovery_failed",
    en: [
      "The run was interrupted more than {{limit}} times, so Madang gave it up.",
      "What it measured so far is kept. Start another run.",
    ],
    ko: [
      "실행이 {{limit}}번 넘게 중단되어 더 진행하지 않았습니다.",
      "지금까지의 결과는 남아 있습니다. 새로 실행해 주세요.",
    ],
  },
  run_model_gone: {
    code: "model_failed",
    en: ["This model was taken away while the run went on."],
    ko: ["실행하는 도중에 이 모델을 쓸 수 없게 되었습니다."],
  },
  trial_timed_out: {
    code: "model_failed",
    en: ["The model had not answered after {{minutes}} minutes."],
    ko: ["모델이 {{minutes}}분이 지나도록 답하지 않았습니다."],
  },
  trial_output_limit: {
    code: "model_failed",
    en: ["The model reached its output limit before it had answered."],
    ko: ["모델이 답을 마치기 전에 출력 한도에 이르렀습니다."],
  },
} as const;
