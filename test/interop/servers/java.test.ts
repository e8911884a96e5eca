import { installJava } from "../install.ts";
import { describeServers } from "./behaviour.ts";

const older = await installJava("Server2025");
const newer = await installJava("Server2026");

const cancellation = "The SDK's older API has no handler for notifications/cancelled";
const noExchange = "The SDK gives a stateless tool no way to reach its client";

describeServers([
  { command: newer, mode: "stateless", speaks: "2026-07-28" },
  { command: newer, mode: "stdio", speaks: "2026-07-28" },
  { command: older, mode: "sessions", speaks: "2025-11-25", lacks: { cancellation } },
  {
    command: older,
    mode: "stateless",
    speaks: "2025-11-25",
    lacks: { cancellation, progress: noExchange, logs: noExchange, questions: noExchange },
  },
  { command: older, mode: "stdio", speaks: "2025-11-25", lacks: { cancellation } },
]);
