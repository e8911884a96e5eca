import type { Browser } from "playwright-core";
import { afterAll, beforeAll, describe, test } from "vitest";
import { describeInBrowser, launchBrowser } from "../support/browser.ts";
import { useTestbed } from "../support/testbed.ts";
import { compareThreeModels, ENGLISH, SETTINGS, shareHostileDialogue } from "./compare-and-share.ts";
import { expectAccessible } from "./visit.ts";

const KOREAN = {
  ...{ message: "메시지", compare: "모델 비교", add: "모델 추가", allow: "허용", decline: "거절" },
  ...{ differ: "서로 다른 인수", stop: "gamma 중지", stopped: "중지됨", failed: "실패", back: "비교 보기" },
  ...{ figures: /^호출 1회 · 입력 \d+ · 출력 \d+ 토큰 · \d/, saveTest: "테스트 케이스로 저장" },
  ...{ alone: "alpha 모델하고만 계속하기", menu: / 메뉴$/, share: "공유", audience: "링크를 열 수 있는 사람" },
  ...{ create: "링크 만들기", revoke: "폐기", gone: "공유된 대화를 찾을 수 없습니다.", manage: "공유 링크 관리" },
};

const look = (page) => expectAccessible(page, { strict: true });

describeInBrowser("comparing and sharing", () => {
  const testbed = useTestbed(SETTINGS);
  let browser: Browser;
  beforeAll(async () => {
    browser = await launchBrowser();
  });
  afterAll(() => browser?.close());

  describe.each([
    { words: ENGLISH, locale: "en-US", colorScheme: "light" },
    { words: KOREAN, locale: "ko-KR", colorScheme: "dark" },
  ])("in $locale at 390 px, with no axe violation", { timeout: 240_000 }, ({ words, ...looks }) => {
    const options = { ...looks, viewport: { width: 390, height: 844 } };

    test("three models", () => compareThreeModels({ testbed, browser, words, options, look }));
    test("a share", () => shareHostileDialogue({ testbed, browser, words, options, look }));
  });

  test("in columns, three models have no axe violation either", { timeout: 240_000 }, () =>
    compareThreeModels({ testbed, browser, words: ENGLISH, look }),
  );
});
