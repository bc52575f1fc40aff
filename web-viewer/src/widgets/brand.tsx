import { homeAddress } from "../routes";

export function Brand() {
  return (
    <a class="brand" href={homeAddress} aria-label="isqs start page">
      <svg viewBox="0 0 32 32" aria-hidden="true">
        <rect width="32" height="32" rx="8" />
        <path d="M7 13v12l18-12v12zM16 19V8M11 8h10" />
      </svg>
      <span>isqs</span>
    </a>
  );
}
