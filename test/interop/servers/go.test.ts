import { installGo } from "../install.ts";
import { describeServers, NO_SESSION_FOR_ANSWER } from "./behaviour.ts";

const command = await installGo("server");

describeServers([
  { command, mode: "stateless", speaks: "2026-07-28" },
  { command, mode: "sessions", speaks: "2025-11-25" },
  {
    command,
    mode: "stateless",
    pinnedProtocol: "2025-11-25",
    speaks: "2025-11-25",
    dropsDebugLogs: true,
    lacks: {
      questions: NO_SESSION_FOR_ANSWER,
      cancellation: "The SDK takes a closed request as a cancellation only under 2026-07-28",
    },
  },
  { command, mode: "stdio", speaks: "2025-11-25" },
]);
