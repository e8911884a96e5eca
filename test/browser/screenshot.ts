// Makes the README's picture from a new Madang with no setting given: its samples, and the offline stand-in.
import { join } from "node:path";
import { launchBrowser, openPage } from "../support/browser.ts";
import { signUp } from "../support/caller.ts";
import { ROOT } from "../support/command.ts";
import { startProduct } from "../support/product.ts";

/** Each message starts a dialogue. The picture shows the last, whose tool has an MCP App. */
const MESSAGES = [
  "애니메이션 하나 추천해줘",
  "128 곱하기 7",
  "List fantasy animations",
  "What is 128 times 7?",
  "What is the weather tomorrow?",
];

const [product, browser] = await Promise.all([startProduct(), launchBrowser()]);
try {
  const user = await signUp(product, { name: "Demo" });
  const [header] = (await user.get("/servers/weather")).body.auth.headers;
  await user.put("/toolbox/weather", { credentials: { [header.name]: header.description.split(" ").at(-1) } });
  await user.put("/toolbox/calculator", {});
  await user.put("/toolbox/animations", {});

  let id = "";
  for (const text of MESSAGES) {
    id = (await user.post("/dialogues", {})).body.id;
    await user.post(`/dialogues/${id}/turns`, { text });
  }

  const page = await openPage(browser, user, { viewport: { width: 1440, height: 900 }, deviceScaleFactor: 1.5 });
  await page.goto(`/chat/${id}?trace=latest`);
  await page.locator("iframe:not([inert])").waitFor();
  await page.getByRole("complementary").getByText("tools/call").click();
  await page.getByText("Response").waitFor();
  await page.mouse.move(0, 0);
  await page.screenshot({ path: join(ROOT, "docs/screenshot.png"), animations: "disabled" });
} finally {
  await Promise.all([browser.close(), product.stop()]);
}
