import { installPython } from "../install.ts";
import { describeServers, NO_SESSION_FOR_ANSWER } from "./behaviour.ts";

const command = await installPython("sdk", "sdk_server.py");

describeServers([
  { command, mode: "sessions", speaks: "2026-07-28", hasMidCallTool: true },
  { command, mode: "sessions", pinnedProtocol: "2025-11-25", speaks: "2025-11-25", hasMidCallTool: true },
  {
    command,
    mode: "stateless",
    pinnedProtocol: "2025-11-25",
    speaks: "2025-11-25",
    hasMidCallTool: true,
    lacks: { questions: NO_SESSION_FOR_ANSWER },
  },
  { command, mode: "stdio", speaks: "2025-11-25", hasMidCallTool: true },
]);
