import { formatNumber, plural } from "../../i18n/format.ts";
import { localize } from "../../i18n/locale.ts";

export const t = {
  title: localize("Import a config", "설정 가져오기"),
  description: localize(
    "Register the servers that you already use in Claude Code, Claude Desktop, VS Code, Cursor, Windsurf, Gemini CLI or Codex, or those of a server.json.",
    "Claude Code, Claude Desktop, VS Code, Cursor, Windsurf, Gemini CLI, Codex에서 쓰던 서버나 server.json의 서버를 등록합니다.",
  ),
  config: localize("Config", "설정 내용"),
  configHint: localize(
    "Paste it, or drop the file here. Keys in it are not stored: you enter them when you connect.",
    "붙여 넣거나 파일을 끌어다 놓으세요. 설정에 든 키는 저장하지 않으며, 연결할 때 따로 입력합니다.",
  ),
  read: localize("Find servers", "서버 찾기"),
  upload: localize("Choose a file", "파일 선택"),
  found: localize(
    (count: number) => `${plural(count, "server")} found`,
    (count) => `서버 ${formatNumber(count)}개 발견`,
  ),
  foundHint: localize(
    "Each becomes a private draft in your toolbox.",
    "각 서버는 비공개 초안으로 등록되어 도구함에 담깁니다.",
  ),
  nothingFound: localize("This config names no remote server", "이 설정에는 원격 서버가 없습니다"),
  aCommand: localize("A command", "명령"),
  aCodeBlock: localize("A code block", "코드 블록"),
  local: localize(
    (count: number) => `${plural(count, "local server")} to link`,
    (count) => `링크할 로컬 서버 ${formatNumber(count)}개`,
  ),
  localHint: localize(
    "These run on your machine. Each is a private draft in your toolbox while its command runs there, with an API token.",
    "내 컴퓨터에서 실행되는 서버입니다. API 토큰과 함께 명령을 실행해 두는 동안 도구함의 비공개 초안으로 쓸 수 있습니다.",
  ),
  setFirst: localize(
    (variables: string) => `Set in your shell first: ${variables}`,
    (variables) => `셸에 먼저 설정할 변수: ${variables}`,
  ),
  createToken: localize("Create a token", "토큰 만들기"),
  skipped: localize(
    (count: number) => `${formatNumber(count)} skipped`,
    (count) => `건너뛴 항목 ${formatNumber(count)}개`,
  ),
  register: localize("Register", "등록"),
  paused: localize(
    "Only so many servers can be registered in a minute. The rest follow in a minute, so keep this page open.",
    "1분 동안 등록할 수 있는 서버 수에 도달했습니다. 나머지는 1분 뒤에 이어서 등록하니 이 페이지를 열어 두세요.",
  ),
  registerAll: localize("Register all", "모두 등록"),
  registered: localize("Registered", "등록됨"),
  open: localize("Open", "열기"),
};
