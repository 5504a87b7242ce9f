// These run inside the page, so each must stand alone.

/** Whether every action has ended, with its dialog closed and the focus given back. */
export async function isSettled(): Promise<boolean> {
  // The page learns of an action from a timer, and a closed dialog returns the focus in another.
  for (let turn = 0; turn < 2; turn += 1) {
    await new Promise((resolve) => setTimeout(resolve));
    if (!document.querySelector(".app[data-busy=false]")) return false;
  }
  return true;
}

export interface Aiming {
  /** Ends the guard, and tells whether the click arrived. */
  endAim?(): boolean;
}

/**
 * The element that a CSS selector or an XPath finds. Until `endAim`, the mouse reaches nothing else, so a click
 * is not lost on whatever takes the element's place between WebDriver's look and its click.
 */
export function aim(selector: string): Element | null {
  const element = selector.startsWith("//")
    ? (document.evaluate(selector, document, null, XPathResult.FIRST_ORDERED_NODE_TYPE).singleNodeValue as Element)
    : document.querySelector(selector);
  let arrived = false;
  const guard = (event: Event): void => {
    if (element?.contains(event.target as Node)) {
      arrived ||= event.type === "click";
    } else if (!arrived) {
      event.preventDefault();
      event.stopImmediatePropagation();
    }
  };
  const ending = new AbortController();
  for (const type of element ? ["pointerdown", "mousedown", "pointerup", "mouseup", "click"] : []) {
    window.addEventListener(type, guard, { capture: true, signal: ending.signal });
  }
  (window as Aiming).endAim = () => {
    ending.abort();
    return arrived;
  };
  return element;
}
