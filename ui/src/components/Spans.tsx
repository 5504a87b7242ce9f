/** Plain text, in which only what stands between backticks is set as code. */
export function Spans({ text }: { text: string }) {
  return text.split(/`([^`\n]+)`/).map((part, index) => (index % 2 === 1 ? <code key={index}>{part}</code> : part));
}
