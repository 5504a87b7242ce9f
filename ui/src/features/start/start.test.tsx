import { screen } from "@testing-library/react";
import { userEvent } from "@testing-library/user-event";
import { expect, test, vi } from "vitest";
import { fake } from "../../testing/engine";
import { show } from "../../testing/show";
import { AddAgent } from "./AddAgent";

test("an installed agent is offered first, and one click adds it", async () => {
  const add = fake("add_agent").mockResolvedValue(null);
  const agents = [
    { name: "amp", title: "Amp", is_installed: false, install: "" },
    { name: "qwen", title: "Qwen Code", is_installed: true, install: "" },
  ];
  const onAdded = vi.fn();
  show(<AddAgent agents={agents} onAdded={onAdded} />);
  expect(screen.getAllByRole("option")[1].textContent).toBe("Qwen Code (installed)");

  await userEvent.selectOptions(screen.getByLabelText("Another agent"), "qwen");
  await userEvent.click(screen.getByText("Add"));
  expect(add).toHaveBeenCalledWith({ name: "qwen" });
  await vi.waitFor(() => expect(onAdded).toHaveBeenCalled());
});
