import { callMadang, MADANG_OPTIONS } from "../api.ts";
import { parseArguments, parseHeaders } from "../arguments.ts";
import { CliError } from "../errors.ts";
import { describeInspection } from "./summary.ts";
import { withMadang } from "./temporary-instance.ts";

export async function checkCommand(args: string[]): Promise<number> {
  const { values, positionals } = parseArguments({
    args,
    allowPositionals: true,
    options: {
      ...MADANG_OPTIONS,
      header: { type: "string", multiple: true },
      json: { type: "boolean" },
      strict: { type: "boolean" },
    },
  });
  const [url, ...others] = positionals;
  if (!url || others.length > 0) throw new CliError("Give one URL: madang check https://example.com/mcp");
  const credentials = values.header && parseHeaders(values.header);

  const inspection = await withMadang(values, (madang) =>
    callMadang(madang, "POST /inspections", { body: { url, credentials } }),
  );
  console.log(values.json ? JSON.stringify(inspection, null, 2) : describeInspection(inspection));
  const failing = values.strict ? ["error", "warning"] : ["error"];
  return inspection.ok && !inspection.findings.some(({ severity }) => failing.includes(severity)) ? 0 : 1;
}
