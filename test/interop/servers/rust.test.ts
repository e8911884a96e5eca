import { installRust } from "../install.ts";
import { describeServers, NO_SESSION_FOR_ANSWER } from "./behaviour.ts";

const command = await installRust();

describeServers([
  { command, mode: "sessions", speaks: "2026-07-28" },
  { command, mode: "sessions", pinnedProtocol: "2025-11-25", speaks: "2025-11-25" },
  {
    command,
    mode: "stateless",
    pinnedProtocol: "2025-11-25",
    speaks: "2025-11-25",
    lacks: { questions: NO_SESSION_FOR_ANSWER },
    refusesAnswerWith: "does not accept JSON-RPC responses",
  },
  { command, mode: "stdio", speaks: "2025-11-25" },
]);
