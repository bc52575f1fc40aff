import { computed, effect, signal } from "@preact/signals";

const darkSystem = matchMedia("(prefers-color-scheme: dark)");
const system = signal(darkSystem.matches ? "dark" : "light");
const chosen = signal(localStorage.getItem("theme"));
darkSystem.addEventListener("change", ({ matches }) => (system.value = matches ? "dark" : "light"));

/** `light` or `dark`: the system's, unless the user has chosen the other. */
export const theme = computed(() => chosen.value ?? system.value);

effect(() => void (document.documentElement.dataset.theme = theme.value));

export function switchTheme() {
  const other = theme.value === "dark" ? "light" : "dark";
  chosen.value = other === system.value ? null : other;
  if (chosen.value) localStorage.setItem("theme", other);
  else localStorage.removeItem("theme");
}
