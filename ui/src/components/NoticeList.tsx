import { X } from "lucide-react";
import { IconButton } from "./Button";
import { dismiss, useNotices } from "./notices";
import { Failure } from "./states";

export function NoticeList() {
  const notices = useNotices();
  return (
    <div className="notices">
      {notices.map((problem) => (
        <Failure key={problem.message} error={problem}>
          <IconButton icon={X} label="Dismiss" onClick={() => dismiss(problem)} />
        </Failure>
      ))}
    </div>
  );
}
