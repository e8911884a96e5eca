import { installPython } from "../install.ts";
import { describeServers, NO_SESSION_FOR_ANSWER } from "./behaviour.ts";

const command = await installPython("sdk-v1", "sdk_v1_server.py");

describeServers([
  { command, mode: "sessions", speaks: "2025-11-25" },
  { command, mode: "stateless", speaks: "2025-11-25", lacks: { questions: NO_SESSION_FOR_ANSWER } },
  { command, mode: "stdio", speaks: "2025-11-25" },
]);
