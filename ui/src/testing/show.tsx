import { QueryClientProvider } from "@tanstack/react-query";
import { type RenderResult, render } from "@testing-library/react";
import type { ReactNode } from "react";
import { NavigationProvider } from "../app/navigation";
import { createClient } from "../backend/queries";

/** Renders a part of the page inside the providers that the whole has. */
export function show(node: ReactNode, client = createClient()): RenderResult {
  return render(
    <QueryClientProvider client={client}>
      <NavigationProvider>{node}</NavigationProvider>
    </QueryClientProvider>,
  );
}
