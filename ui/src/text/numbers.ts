/** Numbers as users type them. An empty field is `null`. */

export interface TypedNumber {
  value: number | null;
  error?: string;
}

export function amount(text: string): TypedNumber {
  const typed = text.trim().replace(/^\$\s*/, "");
  if (typed === "") return { value: null };
  const isValid = /^(\d+\.?\d*|\.\d+)$/.test(typed) && Number(typed) > 0;
  return isValid ? { value: Number(typed) } : { value: null, error: "Give a number above zero, such as 5 or 2.50." };
}

export function wholeNumber(text: string): TypedNumber {
  const typed = text.trim();
  if (typed === "") return { value: null };
  return /^[1-9]\d{0,8}$/.test(typed)
    ? { value: Number(typed) }
    : { value: null, error: "Give a whole number above zero." };
}
