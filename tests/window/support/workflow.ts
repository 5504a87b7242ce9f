import type { AppWindow } from "./AppWindow";
import type { Home } from "./Home";
import type { Visit } from "./tour";

const VETO = `VERDICT: ITERATE
## Criteria results
- escapes what it prints: PASS
- refuses another customer's order id: FAIL

## Blocking issues
The page shows any customer's order to whoever knows its id, as in \`/orders/<id>\`. Look the order up among the customer's own.`;

/** Starts `secure` from the form, with a security judge who never approves. */
export async function playVeto(window: AppWindow, home: Home, visit?: Visit): Promise<void> {
  const approval = "VERDICT: SHIP\n## Criteria results\n- shows the order: PASS";
  home.script("orders", { texts: { "security verdict": VETO, "maintainability verdict": approval } });
  await window.pick("[name=workflow]", "secure");
  await window.sees("build → checks → review", "[role=dialog]");
  await window.sees("Maintainability", "[role=dialog]");
  await window.type("[name=instruction]", "Show an order.");
  await window.type("[name=name]", "orders");
  await visit?.("new-workflow");
  await window.press("Start workflow");
  await window.reaches("Blocked");
  await window.sees("Failed 3 of 3", "[data-step=review]");
  await visit?.("workflow");
}

export async function rehearseRace(window: AppWindow, home: Home, visit?: Visit): Promise<void> {
  home.env.TRIPDECK_REHEARSAL_PACE = "0";
  const printed = home.tripdeck(home.path, "rehearse", "race");
  await window.openRepository(/in its repository, (.*)/.exec(printed)?.[1] ?? "");
  await window.openRun("split-the-bill");
  await window.tab("workflow");
  await window.click("[data-step=race]");
  await window.sees("+echo $(($1 / $2))", "[aria-label='The code of builder-c']");
  await visit?.("race");
}
