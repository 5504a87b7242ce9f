import { ArrowUpRight } from "lucide-react";
import { useMoves } from "../../app/navigation";
import { placeName, placesIn } from "../../runs/places";
import { passageFocus, quoteIn } from "../artifacts/focus";

/** Leads from a concern to the lines or the passage that it is about. */
export function Jumps({ about, concern }: { about: string; concern: string }) {
  const { showTab } = useMoves();
  const quote = quoteIn(concern);
  const jumps =
    about === "code"
      ? placesIn(concern)
          .map(placeName)
          .map((name) => ({ label: name, go: () => showTab("changes", name) }))
      : [
          {
            label: quote ? `The passage in ${about}` : about,
            go: () => showTab("artifacts", passageFocus(about, quote)),
          },
        ];
  return (
    <p className="jumps">
      {jumps.map(({ label, go }) => (
        <button key={label} type="button" className="text-button row" onClick={go}>
          <ArrowUpRight aria-hidden />
          <span className="truncate">{label}</span>
        </button>
      ))}
    </p>
  );
}
