import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { AppWindow } from "./AppWindow";
import type { Home } from "./Home";
import type { Visit } from "./tour";

/** A ticket over two repositories stops at a set-up that suits only one. It is corrected from its row. */
export async function correctWorkspace(window: AppWindow, home: Home, visit: Visit): Promise<string> {
  const api = home.repository("work/api", { "install.sh": "true\n" });
  home.repository("work/web");
  const workspace = join(home.path, "work");
  const settings = readFileSync(join(api, "tripdeck.toml"), "utf8");
  home.write("work/tripdeck.toml", `${settings}\n[worktree]\nsetup = "sh install.sh"\n`);
  home.tripdeck(workspace, "ticket", "paths", "--init");
  const lanes = ["--lane=api", "--lane=web:frontend-dev"];
  await home.runToRest(workspace, "ticket", "start", "PAY-7", "Greet the reader", "--kind=feature", ...lanes);

  await window.openRepository(api);
  await window.press("Home");
  await window.sees(/Set-up failed.*install\.sh in web exited/s, "[data-run=PAY-7]");
  await window.press("Correct the command");
  await window.type("[name=setup-web]", "echo Nothing to install");
  await visit("correct-workspace");
  await window.press("Save and continue");
  await window.sees("Release", "[data-run=PAY-7] .badge");
  return workspace;
}
