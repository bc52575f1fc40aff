import { useEffect } from "preact/hooks";

export const usePageTitle = (title: string) => useEffect(() => void (document.title = `${title} · isqs`), [title]);
