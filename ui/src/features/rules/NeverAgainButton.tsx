import { useMoves } from "../../app/navigation";
import type { Comment } from "../../backend";
import { Button } from "../../components/Button";

/** For a comment on the code of the run that is on the page. */
export function NeverAgainButton({ comment }: { comment: Comment }) {
  const { setOverlay } = useMoves();
  return (
    <Button
      variant="quiet"
      title="Have an agent draft a rule from this comment"
      onClick={() => setOverlay({ kind: "never-again", comment })}
    >
      Never again
    </Button>
  );
}
