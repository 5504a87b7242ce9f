import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { afterAll, beforeAll, expect, test } from "vitest";
import { AppWindow } from "./support/AppWindow";
import { Home } from "./support/Home";

const FENCE = "```";
const requests: string[] = [];
const server = createServer((request, response) => {
  requests.push(request.url ?? "");
  response.end();
});
const home = new Home();
let window: AppWindow;
let origin: string;

beforeAll(async () => {
  await once(server.listen(0, "127.0.0.1"), "listening");
  origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const trip = ".workaholic/trips/imported";
  const folder = home.repository("shop", {
    [`${trip}/plan.md`]: "---\nphase: planning\nstep: one-turn-review\n---\n",
    [`${trip}/directions/direction-v1.md`]: `# Direction v1

<script>document.title = "ran"</script>

<img src="${origin}/raw.png" onerror="document.title = 'ran'">

<iframe src="${origin}/frame"></iframe>

![chart](${origin}/chart.png) and [a script link](javascript:document.title='ran')
`,
    [`${trip}/models/model-v1.md`]: `# Model v1\n\n${FENCE}mermaid\nflowchart TD\n  Form --> Store["Store <img src='${origin}/label.png'>"]\n${FENCE}\n`,
    [`${trip}/designs/design-v1.md`]: `# Design v1\n\n${FENCE}mermaid\nno such diagram\n${FENCE}\n\nThe rest still reads.\n\n${FENCE}rust\nlet tip = "<b>";\n${FENCE}\n`,
  });
  window = await AppWindow.open(home, { folder });
  await window.openRun("imported");
  await window.tab("artifacts");
});

afterAll(async () => {
  await window?.close();
  server.close();
  home.remove();
});

test("a diagram is drawn, and a broken one spoils only itself", async () => {
  const width = () =>
    window.browser.execute(() => document.querySelector<HTMLImageElement>(".diagram img")?.naturalWidth ?? 0);
  await expect.poll(width).toBeGreaterThan(0);
  await window.sees("This diagram could not be drawn.", "[data-kind=design]");
  await window.sees("The rest still reads.", "[data-kind=design]");
});

test("a code block is coloured, and stays text", async () => {
  await window.sees('"<b>"', "[data-kind=design] .hljs-string");
});

test("hostile Markdown stays text and loads nothing", async () => {
  await window.sees('<script>document.title = "ran"</script>', "[data-kind=direction]");
  await window.click("//span[text()='a script link']");
  expect(await window.browser.$$("[data-kind=direction] :is(script, img, iframe, a, [role=link])").length).toBe(0);
  expect(await window.browser.getTitle()).toBe("Tripdeck");
  expect(requests).toEqual([]);
});

test("the content security policy refuses a remote image even if one got into the page", async () => {
  const refused = await window.browser.execute(
    (url) =>
      new Promise<string>((resolve) => {
        document.addEventListener("securitypolicyviolation", (event) => resolve(event.effectiveDirective));
        new Image().src = url;
      }),
    `${origin}/direct.png`,
  );
  expect(refused).toBe("img-src");
  expect(requests).toEqual([]);
});
