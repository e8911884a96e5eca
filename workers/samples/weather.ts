import { createMcpHandler, McpServer } from "@modelcontextprotocol/server";
import { z } from "zod";
import { APP_MIME_TYPE } from "../contract/protocol/app-rules.ts";
import { DAY_MS } from "../platform/time.ts";
import { WEATHER_KEY } from "./listings.ts";
import appHtml from "./weather-app.html?raw";

const APP_URI = "ui://weather/day.html";
const NOTE = "Made-up sample data, not a forecast. 실제 예보가 아닌 가상 데이터입니다.";

const getWeather = {
  title: "Get the weather",
  description:
    "Gives the weather forecast and temperature for a date. The data is made up. 날짜별 날씨와 기온을 알려 줍니다(가상 데이터).",
  inputSchema: z.object({ date: z.iso.date().describe("The date (날짜), as YYYY-MM-DD") }),
  outputSchema: z.object({ date: z.string(), sky: z.string(), lowC: z.number(), highC: z.number(), note: z.string() }),
  annotations: { readOnlyHint: true, openWorldHint: false },
  _meta: { ui: { resourceUri: APP_URI } },
};

/** The same date always has the same weather: four seasons, and some scatter. */
function weatherOn(date: string) {
  const day = Date.parse(date) / DAY_MS;
  const scatter = Math.abs(Math.sin(day * 12.9898) * 43_758) % 1;
  const mean = 13 - 14 * Math.cos((2 * Math.PI * (day - 20)) / 365.25) + 6 * (scatter - 0.5);
  const wet = mean < 1 ? "snow (눈)" : "rain (비)";
  const sky = scatter < 0.2 ? wet : scatter < 0.5 ? "cloudy (흐림)" : "clear (맑음)";
  return { date, sky, lowC: Math.round(mean - 4), highC: Math.round(mean + 4), note: NOTE };
}

function createServer(): McpServer {
  const server = new McpServer({ name: "weather", title: "Weather", version: "1.0.0" });
  server.registerTool("get_weather", getWeather, ({ date }) => {
    const weather = weatherOn(date);
    const text = `${date}: ${weather.sky}, ${weather.lowC} to ${weather.highC} °C. ${NOTE}`;
    return { content: [{ type: "text", text }], structuredContent: weather };
  });
  server.registerResource("day", APP_URI, { title: "A day's weather", mimeType: APP_MIME_TYPE }, () => ({
    contents: [{ uri: APP_URI, mimeType: APP_MIME_TYPE, text: appHtml }],
  }));
  return server;
}

export async function handleWeatherRequest(request: Request): Promise<Response> {
  if (request.headers.get(WEATHER_KEY.header) !== WEATHER_KEY.value) {
    return Response.json({ error: `Send the key from the listing in ${WEATHER_KEY.header}` }, { status: 401 });
  }
  return createMcpHandler(createServer).fetch(request);
}
