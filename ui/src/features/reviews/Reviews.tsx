import "./reviews.css";
import { MessagesSquare } from "lucide-react";
import { Fragment, type ReactNode, useState } from "react";
import type { TripView } from "../../backend";
import { type Look, Mark } from "../../components/Badge";
import { Boundary } from "../../components/Boundary";
import { Scroll } from "../../components/Scroll";
import { Empty } from "../../components/states";
import { resultLook } from "../../runs/badges";
import type { RunProps, TripProps } from "../../runs/props";
import { RoleIcon } from "../../runs/RoleName";
import { authorOfReport, reviewTitle } from "../../trip/documents";
import { decisionLook } from "../../trip/looks";
import { findingsLook } from "../findings/looks";
import { RunFindings } from "../findings/RunFindings";
import { CodeReview, Report } from "./documents";
import { Round } from "./Round";
import { roundsOf } from "./rounds";

interface Item {
  key: string;
  group: string;
  title: string;
  /** `undefined` for what has several authors. */
  author?: string | null;
  look: Look | null;
  content: ReactNode;
}

function itemsOf(trip: TripView): Item[] {
  return [
    ...roundsOf(trip).map((round) => ({
      key: `round ${round.number}`,
      group: "Plan reviews",
      title: `Round ${round.number}`,
      look: decisionLook(round.outcome),
      content: <Round round={round} />,
    })),
    ...trip.reviews
      .filter(({ round }) => round === null)
      .map((review) => ({
        key: review.path,
        group: "Code reviews",
        title: reviewTitle(review),
        author: review.reviewer,
        look: decisionLook(review.sections[0]?.decision ?? null),
        content: <CodeReview review={review} />,
      })),
    ...trip.reports.map((report) => ({
      key: report.path,
      group: "Reports",
      title: report.title,
      author: authorOfReport(report),
      look: report.result ? resultLook(report.result) : null,
      content: <Report report={report} />,
    })),
  ];
}

function findingItems({ id, run }: RunProps): Item[] {
  const { findings } = run;
  if (findings.length === 0) return [];
  const content = <RunFindings id={id} run={run} />;
  return [{ key: "findings", group: "Plugins", title: "Findings", look: findingsLook(findings), content }];
}

export function Reviews({ id, run, trip }: TripProps) {
  const [chosen, setChosen] = useState<string | null>(null);
  const items = [...findingItems({ id, run }), ...itemsOf(trip)];
  const latest = items.findLast(({ group }) => group.endsWith("reviews"));
  const [first] = useState(run.findings.length > 0 ? items[0]?.key : latest?.key);
  const shown = items.find(({ key }) => key === (chosen ?? first)) ?? items[0];
  if (!shown) {
    return (
      <Empty icon={MessagesSquare} title="No reviews yet">
        Once all three drafts are in, each agent reviews the other two. The drafts are under Plan.
      </Empty>
    );
  }
  return (
    <div className="split">
      <Scroll label="Rounds, code reviews and reports">
        {items.map((item, index) => (
          <Fragment key={item.key}>
            {item.group !== items[index - 1]?.group && <h2 className="list-heading">{item.group}</h2>}
            <button
              type="button"
              className="list-item"
              title={item.title}
              aria-current={item === shown}
              onClick={() => setChosen(item.key)}
            >
              {item.author !== undefined && <RoleIcon name={item.author} />}
              <span className="truncate">{item.title}</span>
              {item.look && <Mark {...item.look} />}
            </button>
          </Fragment>
        ))}
      </Scroll>
      <Scroll key={shown.key} label={shown.title} className="padded stack review-page">
        <Boundary name={shown.title}>{shown.content}</Boundary>
      </Scroll>
    </div>
  );
}
