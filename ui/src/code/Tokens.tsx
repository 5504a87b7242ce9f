import "./code.css";
import type { Token } from "./colours";

export function Tokens({ tokens }: { tokens: Token[] }) {
  return tokens.map(({ text, scope, changed }, index) =>
    scope || changed ? (
      <span key={index} className={scope} data-changed={changed}>
        {text}
      </span>
    ) : (
      text
    ),
  );
}
