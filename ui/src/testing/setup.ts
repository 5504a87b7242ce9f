import { cleanup, configure } from "@testing-library/react";
import { afterEach, vi } from "vitest";

// Only how long to wait before giving up, which a loaded machine needs.
configure({ asyncUtilTimeout: 20_000 });

afterEach(() => {
  cleanup();
  localStorage.clear();
  vi.restoreAllMocks();
});
