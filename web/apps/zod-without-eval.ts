import { config } from "zod";

// zod tries `eval` as it builds a schema, which the page's security policy reports as a violation. This file is
// imported before the MCP SDK, which builds its schemas as it loads.
config({ jitless: true });
