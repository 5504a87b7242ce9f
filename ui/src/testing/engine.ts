import { type Mock, vi } from "vitest";
import { commands, type Methods } from "../backend";

type Fake<M extends keyof Methods> = Mock<(params: Methods[M]["params"]) => Promise<Methods[M]["answer"]>>;

const fakes = new Map<string, (params: never) => Promise<unknown>>();

/** Stands in for one of the engine's methods until the test ends. A method with no fake fails. */
export function fake<M extends keyof Methods>(method: M): Fake<M> {
  if (!vi.isMockFunction(commands.call)) {
    fakes.clear();
    vi.spyOn(commands, "call").mockImplementation(async (name, params) => {
      const answer = fakes.get(name);
      if (!answer) throw new Error(`The test has no fake for ${name}.`);
      return answer(params as never);
    });
  }
  const mock: Fake<M> = vi.fn();
  fakes.set(method, mock);
  return mock;
}

interface Held<Answer> {
  promise: Promise<Answer>;
  resolve(answer: Answer): void;
  reject(cause: unknown): void;
}

/** An answer that comes when the test says so. */
export function held<Answer>(): Held<Answer> {
  const ends = { resolve: (_: Answer) => {}, reject: (_: unknown) => {} };
  const promise = new Promise<Answer>((resolve, reject) => Object.assign(ends, { resolve, reject }));
  return { promise, ...ends };
}
