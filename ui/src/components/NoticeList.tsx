import { X } from "lucide-react";
import { IconButton } from "./Button";
import { dismiss, useNotices } from "./notices";
import { Spans } from "./Spans";
import { Failure } from "./states";

export function NoticeList() {
  const notices = useNotices();
  return (
    <div className="notices">
      {notices.map((notice) => {
        const close = <IconButton icon={X} label="Dismiss" onClick={() => dismiss(notice)} />;
        return notice.isNews ? (
          <div key={notice.message} className="card row news" role="status">
            <p className="verbatim">
              <Spans text={notice.message} />
            </p>
            {close}
          </div>
        ) : (
          <Failure key={notice.message} error={notice} onSuggestion={() => dismiss(notice)}>
            {close}
          </Failure>
        );
      })}
    </div>
  );
}
