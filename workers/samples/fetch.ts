import { apiError } from "../platform/errors.ts";
import { SAMPLES } from "./listings.ts";

/** The samples are imported on first use, which keeps both SDKs out of the Worker's start-up. */
const SERVERS = {
  animations: async () => (await import("./animations.ts")).handleAnimationsRequest,
  calculator: async () => (await import("./calculator.ts")).handleCalculatorRequest,
  weather: async () => (await import("./weather.ts")).handleWeatherRequest,
};

/** Answers a request to a sample without the network. Only the path counts, not the origin. */
export async function fetchSample(request: Request): Promise<Response> {
  const { pathname } = new URL(request.url);
  const sample = SAMPLES.find(({ path }) => path === pathname);
  if (!sample) return apiError("sample_not_found", { path: pathname }).toResponse();
  // Samples have no sessions to DELETE, and no messages of their own to stream on a GET.
  if (request.method !== "POST") return new Response(null, { status: 405, headers: { allow: "POST" } });
  const handleRequest = await SERVERS[sample.slug]();
  return handleRequest(request);
}
