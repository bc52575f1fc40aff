import { CircleHelp, Moon, Sun, type LucideIcon } from "lucide-preact";
import type { ButtonHTMLAttributes } from "preact";
import { switchTheme, theme } from "../theme";

type Props = ButtonHTMLAttributes & { icon: LucideIcon; label: string };

export function IconButton({ icon: Icon, label, ...rest }: Props) {
  return (
    <button type="button" class="icon" aria-label={label} title={label} {...rest}>
      <Icon />
    </button>
  );
}

export function WhyButton({ question, onClick }: { question: string; onClick: () => void }) {
  return <IconButton icon={CircleHelp} class="icon why" label={question} onClick={onClick} />;
}

export function ThemeButton() {
  const dark = theme.value === "dark";
  return <IconButton icon={dark ? Sun : Moon} label={dark ? "Light colours" : "Dark colours"} onClick={switchTheme} />;
}
