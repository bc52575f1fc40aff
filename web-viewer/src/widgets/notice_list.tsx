import { Ban, CircleCheck, Info, TriangleAlert, X } from "lucide-preact";
import { dismiss, notices } from "../session/notices";
import { IconButton } from "./buttons";

const icons = { plain: Info, good: CircleCheck, refusal: Ban, danger: TriangleAlert };

export function NoticeList() {
  return (
    <div class="notices" role="log" aria-label="Messages">
      {notices.value.map((notice) => {
        const Icon = icons[notice.tone];
        const { sequel } = notice;
        return (
          <div key={notice} class="notice" data-tone={notice.tone}>
            <Icon />
            <div>
              <strong>{notice.heading}</strong>
              {notice.detail && <p>{notice.detail}</p>}
            </div>
            {sequel && <button onClick={() => (dismiss(notice), sequel.follow())}>{sequel.label}</button>}
            <IconButton icon={X} label="Dismiss" onClick={() => dismiss(notice)} />
          </div>
        );
      })}
    </div>
  );
}
