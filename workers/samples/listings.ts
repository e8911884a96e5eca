import type { Auth } from "../contract/credentials/auth.ts";

/** This key is public on purpose: the weather sample exists to show how a key is entered. */
export const WEATHER_KEY = { header: "X-API-Key", value: "madang-demo" };

export interface Sample {
  slug: "animations" | "calculator" | "weather";
  /** The path is stored in place of a URL, so that a listing survives a change of origin. */
  path: string;
  name: string;
  description: string;
  category: string;
  tags: string[];
  starters: string[];
  auth: Auth;
  /** What a user enters to connect. */
  credentials?: Record<string, string>;
}

export const SAMPLES: Sample[] = [
  {
    slug: "animations",
    path: "/samples/animations/mcp",
    name: "Animations",
    description:
      "Lists animated films by genre and recommends one. 장르별 애니메이션 목록을 보여 주고 한 편을 추천합니다.",
    category: "Entertainment",
    tags: ["sample", "films", "anime", "애니메이션"],
    starters: [
      "List fantasy animations",
      "Recommend an animation",
      "코미디 애니메이션 목록 보여줘",
      "애니메이션 하나 추천해줘",
    ],
    auth: { type: "none" },
  },
  {
    slug: "calculator",
    path: "/samples/calculator/mcp",
    name: "Calculator",
    description: "Adds, subtracts, multiplies and divides two numbers. 두 수의 사칙연산을 하는 계산기입니다.",
    category: "Utilities",
    tags: ["sample", "math", "계산기"],
    starters: ["What is 128 times 7?", "Divide 144 by 12", "128 곱하기 7", "1500 빼기 275"],
    auth: { type: "none" },
  },
  {
    slug: "weather",
    path: "/samples/weather/mcp",
    name: "Weather",
    description: `Made-up weather for any date, behind a key: enter ${WEATHER_KEY.value}. 날짜별 가상 날씨입니다. 키는 ${WEATHER_KEY.value} 입니다.`,
    category: "Weather",
    tags: ["sample", "forecast", "날씨"],
    starters: ["What is the weather tomorrow?", "Weather on 2027-03-01", "오늘 날씨 어때?", "내일 날씨 알려줘"],
    auth: {
      type: "header",
      headers: [{ name: WEATHER_KEY.header, description: `The demo key is ${WEATHER_KEY.value}` }],
    },
    credentials: { [WEATHER_KEY.header]: WEATHER_KEY.value },
  },
];
