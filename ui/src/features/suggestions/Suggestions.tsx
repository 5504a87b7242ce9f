import { useMoves, usePlace } from "../../app/navigation";
import { isSameRun, type RunAddress, type Suggestion } from "../../backend";
import { Button } from "../../components/Button";
import { Spans } from "../../components/Spans";
import { useRunControls } from "../run/useRunControls";
import { type Offer, offerFor } from "./offers";

interface Props {
  suggestions: Suggestion[];
  /** What the request was about. */
  about: Partial<RunAddress>;
  onChoose?(): void;
}

/** The ways out of a problem. */
export function Suggestions({ suggestions, about, onChoose }: Props) {
  const { showStart, showRepository, setOverlay } = useMoves();
  const all = suggestions.flatMap((suggestion) => offerFor(suggestion, about.folder, about.run) ?? []);
  // Several may lead to the same page.
  const offers = [...new Map(all.map((offer) => [offer.text, offer])).values()];
  if (offers.length === 0) return null;

  const draw = (offer: Offer) => {
    const { text } = offer;
    if (offer.kind === "run") return <RunButton key={text} offer={offer} onChoose={onChoose} />;
    if (offer.kind === "sentence") {
      return (
        <p key={text} className="muted">
          <Spans text={text} />
        </p>
      );
    }
    const open = (): void => {
      onChoose?.();
      if (offer.kind === "plugins") showRepository(offer.root, "plugins", offer.plugin ?? undefined);
      else if (offer.kind === "trust") setOverlay({ kind: "trust", root: offer.root });
      else showStart(about.folder);
    };
    return (
      <Button key={text} onClick={open}>
        {text}
      </Button>
    );
  };
  return <div className="suggestions">{offers.map(draw)}</div>;
}

function RunButton({ offer, onChoose }: { offer: Extract<Offer, { kind: "run" }>; onChoose?(): void }) {
  const { text, run, tab, overlay, control } = offer;
  const place = usePlace();
  const { showRun, setOverlay } = useMoves();
  const { send, busy } = useRunControls(run);

  const choose = (): void => {
    onChoose?.();
    const isShown = place.run !== null && isSameRun(place.run, run);
    showRun(run, tab ?? (isShown ? place.tab : null));
    if (overlay) setOverlay(overlay);
    if (control) send(control);
  };
  return (
    <Button disabled={busy} onClick={choose}>
      {text}
    </Button>
  );
}
