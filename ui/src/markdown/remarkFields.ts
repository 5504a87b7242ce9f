interface Node {
  type: string;
  value?: string;
  children?: Node[];
}

function breakBeforeFields(parent: Node): void {
  parent.children = parent.children?.flatMap((node, index, siblings) => {
    breakBeforeFields(node);
    const [label, after] = siblings.slice(index + 1, index + 3);
    const isField =
      label?.type === "strong" && (label.children?.at(-1)?.value?.endsWith(":") || after?.value?.[0] === ":");
    if (node.type !== "text" || !node.value?.endsWith("\n") || !isField) return [node];
    return [{ ...node, value: node.value.slice(0, -1) }, { type: "break" }];
  });
}

/** Keeps each `**Label**: value` on its own line. Markdown would run a review's fields together. */
export function remarkFields(): (tree: Node) => void {
  return breakBeforeFields;
}
