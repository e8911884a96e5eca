import { createMcpHandler, McpServer } from "@modelcontextprotocol/server";
import { z } from "zod";

const Genre = z.enum(["action", "adventure", "comedy", "drama", "fantasy", "romance"]);

const FILMS: [title: string, korean: string, year: number, genre: z.infer<typeof Genre>][] = [
  ["The Incredibles", "인크레더블", 2004, "action"],
  ["Spider-Man: Into the Spider-Verse", "스파이더맨: 뉴 유니버스", 2018, "action"],
  ["Castle in the Sky", "천공의 성 라퓨타", 1986, "adventure"],
  ["Finding Nemo", "니모를 찾아서", 2003, "adventure"],
  ["Shrek", "슈렉", 2001, "comedy"],
  ["Zootopia", "주토피아", 2016, "comedy"],
  ["Leafie, a Hen into the Wild", "마당을 나온 암탉", 2011, "drama"],
  ["Wolf Children", "늑대아이", 2012, "drama"],
  ["My Neighbor Totoro", "이웃집 토토로", 1988, "fantasy"],
  ["Spirited Away", "센과 치히로의 행방불명", 2001, "fantasy"],
  ["Whisper of the Heart", "귀를 기울이면", 1995, "romance"],
  ["Your Name", "너의 이름은.", 2016, "romance"],
];

const annotations = { readOnlyHint: true, openWorldHint: false };

const listAnimation = {
  title: "List animations",
  description: "Lists animations, all of them or those of one genre. 애니메이션 목록을 장르별로 보여 줍니다.",
  inputSchema: z.object({
    genre: Genre.optional().describe(
      "The genre: action (액션), adventure (모험), comedy (코미디), drama (드라마), fantasy (판타지) or romance (로맨스)",
    ),
  }),
  annotations,
};

const recommendAnimation = {
  title: "Recommend an animation",
  description: "Recommends one animation to watch, picked at random. 볼 만한 애니메이션 하나를 추천합니다.",
  annotations,
};

function filmListResult(films: typeof FILMS) {
  const lines = films.map(([title, korean, year, genre]) => `- ${title} (${korean}), ${year}, ${genre}`);
  return { content: [{ type: "text" as const, text: lines.join("\n") }] };
}

function createServer(): McpServer {
  const server = new McpServer({ name: "animations", title: "Animations", version: "1.0.0" });
  server.registerTool("ListAnimation", listAnimation, ({ genre }) =>
    filmListResult(FILMS.filter(([, , , filmGenre]) => !genre || filmGenre === genre)),
  );
  server.registerTool("RecommendAnimation", recommendAnimation, () => {
    const pick = Math.floor(Math.random() * FILMS.length);
    return filmListResult(FILMS.slice(pick, pick + 1));
  });
  return server;
}

export function handleAnimationsRequest(request: Request): Promise<Response> {
  return createMcpHandler(createServer).fetch(request);
}
