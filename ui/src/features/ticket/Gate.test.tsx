import { renderToStaticMarkup } from "react-dom/server";
import { expect, test } from "vitest";
import { lane } from "../../testing/samples";
import { Gate } from "./Gate";

test("a released ticket names each lane in which no check ran", () => {
  const lanes = [
    lane({ repo: "api", ci: "not-run" }),
    lane({ repo: "web", ci: "skipped" }),
    lane({ repo: "docs", ci: "passed" }),
  ];
  const page = renderToStaticMarkup(
    <Gate standing={{ kind: "feature", description: "", stage: "done", releasable: true, missing: [], lanes }} />,
  );
  expect(page).toContain(">No CI ran in api. CI skipped every check in web.<");
});
