import axe from "axe-core";
import { expect, vi } from "vitest";
import { Key } from "webdriverio";

import { built } from "../../../scripts/lib/paths.js";
import { type Driver, PATIENCE_MS, startDriver } from "./driver";
import type { Home } from "./Home";
import { type Aiming, aim, isSettled } from "./inPage";

export type Theme = "light" | "dark";

interface Options {
  /** Another build than the one that `npm test` makes. */
  program?: string;
  folder?: string;
  theme?: Theme;
  /** Scales the rehearsal's pauses. */
  pace?: number;
  size?: [width: number, height: number];
}

const eventually = <Result>(attempt: () => Promise<Result>): Promise<Result> =>
  vi.waitFor(attempt, { timeout: PATIENCE_MS, interval: 25 });

/**
 * The real `tripdeck-desktop`, driven as a person would drive it. An action's effect can show before its command
 * returns and its dialog closes, so every step, and every look, first waits until no action is under way.
 */
export class AppWindow {
  /** How often the test has clicked. */
  clicks = 0;

  private constructor(
    readonly browser: WebdriverIO.Browser,
    private readonly driver: Driver,
  ) {}

  static open(home: Home, options: Options = {}): Promise<AppWindow> {
    // Another process can take a port or a display between its choice and its use.
    return AppWindow.start(home, options).catch(() => AppWindow.start(home, options));
  }

  private static async start(
    home: Home,
    { program = built("tripdeck-desktop"), folder, theme = "light", pace = 0, size }: Options,
  ): Promise<AppWindow> {
    const driver = await startDriver({
      ...home.env,
      GTK_THEME: theme === "dark" ? "Adwaita:dark" : "Adwaita",
      TRIPDECK_REHEARSAL_PACE: String(pace),
    });
    try {
      const browser = await driver.launch(program, folder ? [folder] : []);
      await browser.setTimeout({ script: PATIENCE_MS });
      if (size) await browser.setWindowSize(...size);
      const window = new AppWindow(browser, driver);
      await window.sees("Tripdeck", "nav");
      return window;
    } catch (error) {
      await driver.stop();
      throw error;
    }
  }

  async close(): Promise<void> {
    try {
      await this.browser.deleteSession();
    } finally {
      await this.driver.stop();
    }
  }

  private async settle(): Promise<void> {
    await eventually(async () => expect(await this.browser.execute(isSettled), "no action is under way").toBe(true));
  }

  /** The visible text of everything that the selector matches. */
  async text(selector: string): Promise<string> {
    await this.settle();
    return this.browser.execute(
      // biome-ignore lint/performance/useDomNodeTextContent: only what is shown counts
      (css) => Array.from(document.querySelectorAll<HTMLElement>(css), (it) => it.innerText).join("\n"),
      selector,
    );
  }

  async sees(text: string | RegExp, selector = "body"): Promise<void> {
    await eventually(async () => expect(await this.text(selector)).toMatch(text));
  }

  /** Waits until nothing that the selector matches has any text. */
  async seesNo(selector: string): Promise<void> {
    await eventually(async () => expect(await this.text(selector)).toBe(""));
  }

  async reaches(status: string): Promise<void> {
    await this.sees(/\w/, `.run-header [data-status=${status.toLowerCase()}]`);
  }

  /** Tries until the click has reached its element, which may be drawn anew, moved or disabled at any moment. */
  async click(selector: string): Promise<void> {
    await eventually(async () => {
      await this.settle();
      const found = (await this.browser.execute(aim, selector)) as Record<string, string> | null;
      const [id] = Object.values(found ?? {});
      const refusal = id ? await this.browser.elementClick(id).catch(String) : "nothing matches";
      const arrived = await this.browser.execute(() => (window as Aiming).endAim?.());
      if (arrived) return;
      // WebDriver does not scroll to a row that is partly in view, and cannot click one whose middle is cut off.
      if (String(refusal).includes("not interactable")) {
        await this.browser.execute((it) => (it as unknown as Element).scrollIntoView({ block: "nearest" }), found);
      }
      throw new Error(`No click reached ${selector}: ${refusal}\n${await this.text("body")}`);
    });
    this.clicks += 1;
    // Lists and buttons keep their places for as long as the pointer is over them.
    if (await this.browser.execute(() => document.querySelector("[data-steady=true]") !== null)) await this.pointAway();
  }

  async pointAt(selector: string): Promise<void> {
    await this.browser.$(selector).moveTo();
  }

  async pointAway(): Promise<void> {
    await this.pointAt(".brand");
  }

  /** Opens a run from the sidebar. */
  async openRun(name: string): Promise<void> {
    await this.press(name);
    await this.sees(name, ".run-header h1");
  }

  /** Chooses from the menu in a run's header. */
  async more(item: string): Promise<void> {
    await this.choose("More actions on this run", item);
  }

  /** Clicks the enabled button that begins with these words, in the dialog if one is open. */
  async press(label: string): Promise<void> {
    const reachable = "ancestor::*[@role='dialog'] or not(//*[@role='dialog'])";
    await this.click(`//button[not(@disabled)][starts-with(normalize-space(), "${label}")][${reachable}]`);
  }

  async keys(keys: string | string[]): Promise<void> {
    await this.settle();
    await this.browser.keys(keys);
  }

  /** Replaces a field's text by typing, which, unlike WebDriver's "clear", React notices. */
  async type(selector: string, text: string): Promise<void> {
    await eventually(async () => {
      await this.click(selector);
      await this.browser.keys(["Control", "a"]);
      const field = this.browser.$(selector);
      await field.addValue(text.replaceAll("\n", Key.Enter));
      expect(await field.getValue()).toBe(text);
    });
  }

  /** Chooses an option of a list by its value. */
  async pick(selector: string, value: string): Promise<void> {
    await eventually(() => this.browser.$(selector).selectByAttribute("value", value));
  }

  /** Pastes a picture into the field that has the keyboard. */
  async paste(name: string, content: string): Promise<void> {
    await this.settle();
    await this.browser.execute(
      (fileName, text) => {
        const clipboardData = new DataTransfer();
        clipboardData.items.add(new File([text], fileName, { type: "image/png" }));
        document.activeElement?.dispatchEvent(
          new ClipboardEvent("paste", { clipboardData, bubbles: true, cancelable: true }),
        );
      },
      name,
      content,
    );
  }

  async tab(name: string): Promise<void> {
    await this.click(`[data-tab=${name}]`);
  }

  /** Opens the menu that has this label, and chooses the item that begins with these words. */
  async choose(menu: string, item: string): Promise<void> {
    await this.click(`button[aria-label="${menu}"]`);
    await this.click(`//*[@role='menuitem'][starts-with(normalize-space(), "${item}")]`);
    await this.seesNo("[role=menu]");
  }

  /** Runs the entry of the command palette that has this title. */
  async command(title: string): Promise<void> {
    await this.keys(["Control", "k"]);
    await this.type("[cmdk-input]", title);
    await this.sees(title, "[cmdk-item][data-selected=true]");
    await this.keys("Enter");
  }

  async openRepository(folder: string): Promise<void> {
    await this.click("button[aria-label^='Open a repository']");
    await this.type("[role=dialog] [name=path]", folder);
    await this.press("Open");
    await this.dialogCloses();
  }

  /** Selects these words in an element's text, as a drag would. */
  async select(selector: string, words: string): Promise<void> {
    await this.sees(words, selector);
    await this.browser.execute(
      (css, wanted) => {
        const walker = document.createTreeWalker(document.querySelector(css) ?? document, NodeFilter.SHOW_TEXT);
        for (let node = walker.nextNode(); node; node = walker.nextNode()) {
          const at = node.textContent?.indexOf(wanted) ?? -1;
          if (at >= 0) return getSelection()?.setBaseAndExtent(node, at, node, at + wanted.length);
        }
      },
      selector,
      words,
    );
  }

  async dialogCloses(): Promise<void> {
    await this.seesNo("[role=dialog]");
  }

  async dismissDialog(): Promise<void> {
    await this.keys("Escape");
    await this.dialogCloses();
  }

  /** What axe-core rates serious or critical, once the page has read what it shows. */
  async accessibilityFaults(): Promise<string[]> {
    await this.seesNo(".loading[role=status]");
    if (!(await this.browser.execute(() => "axe" in window))) await this.browser.execute(`${axe.source};`);
    const examine = () =>
      this.browser.execute(async () => {
        const { violations } = await (window as unknown as { axe: typeof axe }).axe.run({
          resultTypes: ["violations"],
        });
        return violations
          .filter(({ impact }) => impact === "serious" || impact === "critical")
          .flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html}\n${node.failureSummary}`));
      });
    // It misjudges an element that is drawn anew while it looks. A real fault is still there at a second look.
    return (await examine()).length > 0 ? examine() : [];
  }
}
