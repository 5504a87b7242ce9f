import { expect, test } from "vitest";
import { fake, held } from "../testing/engine";
import { attempt } from "../testing/samples";
import type { TranscriptPage } from ".";
import { follow } from "./follow";
import { createClient } from "./queries";
import { transcriptQuery } from "./transcript";

const id = { root: "box:/srv/shop", name: "add-login" };
const { turn, number } = attempt();
const query = transcriptQuery(id, attempt());

/** Each line moves the cursor by one, and its text is where it begins. */
function page(from: number, to: number): TranscriptPage {
  const entries = Array.from({ length: to - from }, (_, index) => ({ kind: "tool" as const, text: `${from + index}` }));
  return { prompt: null, entries, cursor: to, more: false };
}

async function withOneLineRead() {
  const client = createClient();
  const read = fake("transcript").mockResolvedValue(page(0, 1));
  await client.fetchQuery(query);
  const send = (from: number, to: number, which = number): void =>
    follow(client)({
      kind: "transcribed",
      root: id.root,
      run: id.name,
      addition: { turn, number: which, from, page: page(from, to) },
    });
  const lines = () => client.getQueryData(query.queryKey)?.lines.map(({ text }) => Number(text));
  return { client, read, send, lines };
}

test("what a host sends is added only where the transcript ends", async () => {
  const { read, send, lines } = await withOneLineRead();
  send(1, 2);
  send(1, 3);
  send(3, 4);
  send(2, 9, number + 1);
  expect(lines()).toEqual([0, 1]);
  send(2, 4);
  expect(lines()).toEqual([0, 1, 2, 3]);
  expect(read).toHaveBeenCalledOnce();
});

test.each([2, 3, 4])("a read that crosses what is sent and ends at %i loses no line and repeats none", async (end) => {
  const { client, read, send, lines } = await withOneLineRead();
  const answer = held<TranscriptPage>();
  read.mockReturnValue(answer.promise);
  const reading = client.fetchQuery(query);
  await expect.poll(() => read).toHaveBeenCalledTimes(2);

  send(1, 3);
  answer.resolve(page(1, end));
  await reading;

  expect(lines()).toEqual(end === 4 ? [0, 1, 2, 3] : [0, 1, 2]);
});
