import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { WebStandardStreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/webStandardStreamableHttp.js";
import { CfWorkerJsonSchemaValidator } from "@modelcontextprotocol/sdk/validation/cfworker";
import { z } from "zod";

const OPERATIONS = {
  add: { sign: "+", apply: (a: number, b: number) => a + b },
  subtract: { sign: "−", apply: (a: number, b: number) => a - b },
  multiply: { sign: "×", apply: (a: number, b: number) => a * b },
  divide: { sign: "÷", apply: (a: number, b: number) => a / b },
};

const calculate = {
  title: "Calculate",
  description:
    "Calculates with two numbers: add, subtract, multiply or divide. 두 수를 계산합니다: 더하기, 빼기, 곱하기, 나누기.",
  inputSchema: {
    op: z
      .enum(["add", "subtract", "multiply", "divide"])
      .describe("The operation: add (더하기), subtract (빼기), multiply (곱하기) or divide (나누기)"),
    a: z.number().describe("The first number (첫 번째 수)"),
    b: z.number().describe("The second number (두 번째 수)"),
  },
  annotations: { readOnlyHint: true, openWorldHint: false },
};

function textResult(text: string, { isError = false } = {}) {
  return { isError, content: [{ type: "text" as const, text }] };
}

/** This sample speaks the 2025 protocol, using version 1 of the SDK. */
export async function handleCalculatorRequest(request: Request): Promise<Response> {
  // The SDK's default validator compiles code, which workerd forbids.
  const options = { jsonSchemaValidator: new CfWorkerJsonSchemaValidator() };
  const server = new McpServer({ name: "calculator", title: "Calculator", version: "1.0.0" }, options);
  server.registerTool("calculate", calculate, ({ op, a, b }) => {
    if (op === "divide" && b === 0)
      return textResult("Cannot divide by zero. 0으로 나눌 수 없습니다.", { isError: true });
    const exact = OPERATIONS[op].apply(a, b);
    if (!Number.isFinite(exact)) return textResult("The result is too large. 결과가 너무 큽니다.", { isError: true });
    // Fifteen digits hide binary rounding, as in 0.1 + 0.2.
    const value = Number.isInteger(exact) ? exact : Number(exact.toPrecision(15));
    return textResult(`${a} ${OPERATIONS[op].sign} ${b} = ${value}`);
  });
  const transport = new WebStandardStreamableHTTPServerTransport({ enableJsonResponse: true });
  await server.connect(transport);
  return transport.handleRequest(request);
}
