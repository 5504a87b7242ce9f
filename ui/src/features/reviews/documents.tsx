import type { ReportView, ReviewView } from "../../backend";
import { Badge } from "../../components/Badge";
import { Panel } from "../../components/Panel";
import { Markdown } from "../../markdown/Markdown";
import { Freshness, resultLook } from "../../runs/badges";
import { RoleName } from "../../runs/RoleName";
import { authorOfReport, reviewTitle } from "../../trip/documents";
import { ReviewCard } from "./ReviewCard";

export function CodeReview({ review }: { review: ReviewView }) {
  const structured = review.sections.some(({ concerns }) => concerns.length > 0);
  return (
    <Panel title={reviewTitle(review)} aside={<Freshness current={review.current} />}>
      <div className="threads">
        {structured ? (
          review.sections.map((section) => (
            <ReviewCard key={section.about} thread={{ review, section, response: null }} />
          ))
        ) : (
          <div className="card card-body">
            <Markdown text={review.body} />
          </div>
        )}
      </div>
    </Panel>
  );
}

export function Report({ report }: { report: ReportView }) {
  const author = authorOfReport(report);
  return (
    <Panel title={report.title} aside={<Freshness current={report.current} />}>
      <article className="card">
        <header>
          {author && <RoleName name={author} />}
          {report.result && <Badge {...resultLook(report.result)} />}
          <code className="muted truncate push">{report.path}</code>
        </header>
        <div className="card-body said">
          {report.evidence && <p className="muted">Evidence: {report.evidence}</p>}
          <Markdown text={report.body} />
        </div>
      </article>
    </Panel>
  );
}
