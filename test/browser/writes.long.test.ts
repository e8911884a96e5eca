import { expect, test } from "vitest";
import { describeInBrowser } from "../support/browser.ts";
import { signUp } from "../support/caller.ts";
import { button } from "./visit.ts";
import { WRITE_ROWS } from "./write-rows/index.ts";
import {
  admin,
  BACKGROUND_ROUTE,
  expectTyped,
  FAILURE,
  failRoute,
  field,
  founder,
  model,
  openAs,
  openForm,
  page,
  product,
  readStorage,
  useSharedPage,
  watchWrites,
} from "./writes.ts";

describeInBrowser("every form and button that writes", () => {
  useSharedPage();

  test.for(WRITE_ROWS)(
    "$name: a failure loses no text, and a double click has one effect",
    async ({ routes, followUps = [], trait, arrange }) => {
      const user = await signUp(product);
      const steps = await arrange({ product, user, founder, admin, modelUrl: model.url });
      const { visitor = user, press, secret = [], sent } = steps;
      const typed = Object.entries(steps.typed ?? {});
      const secrets = typed.filter(([label]) => secret.includes(label));
      await openAs(visitor, steps.path);
      await openForm(steps);
      for (const [label, text] of typed) await field(page, label).fill(text);
      // A dialog is the last thing in the page, so its button is the last one of that name.
      const control = typeof press === "string" ? button(page, press).last() : press(page);
      const watched = watchWrites(page, { background: routes.includes(BACKGROUND_ROUTE) });

      // Two presses in the same instant, before the page can show that it is busy. A toggle would take both, in order.
      const mend = await failRoute(page, routes.at(-1));
      await control.evaluate(
        (element, presses) => {
          for (let count = 0; count < presses; count++) element.click();
        },
        trait === "toggles" ? 1 : 2,
      );
      await page.getByText(FAILURE.json.error.message).first().waitFor();
      await watched.settle();
      expect(watched.routes(), "the requests of the failed save").toEqual(routes);
      await expectTyped(typed);
      const stored = await readStorage(page);
      for (const [, text] of secrets) expect(stored).not.toContain(JSON.stringify(text).slice(1, -1));
      await mend();

      if (trait === "reloads") {
        await page.reload();
        await openForm(steps);
        await expectTyped(typed.filter(([label]) => !secret.includes(label)));
        for (const [label, text] of secrets) await field(page, label).fill(text);
      }

      watched.writes.length = 0;
      if (trait === "leaves") await Promise.all([page.waitForEvent("load"), control.dblclick()]);
      else {
        // The second click comes when the request has finished, and the screen shows its outcome.
        await control.click();
        await expect.poll(watched.routes, { interval: 10 }).not.toEqual([]);
        await watched.settle();
        await page.mouse.down({ clickCount: 2 });
        await page.mouse.up({ clickCount: 2 });
        await watched.settle();
        expect((await watched.writes[0].response()).ok()).toBe(true);
      }
      await expect
        .poll(watched.routes, { message: "the requests of the double click" })
        .toEqual([routes.at(-1), ...followUps]);
      if (sent) expect(watched.writes[0].postDataJSON()).toEqual(sent);
    },
  );
});
