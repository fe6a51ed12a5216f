export function Logo({ size = 22 }: { size?: number }) {
  return (
    <svg width={size} height={size} viewBox="0 0 24 24" aria-hidden="true">
      <path d="M3 2.5l5.5 4h7l5.5-4V15a7 7 0 0 1-7 7h-4a7 7 0 0 1-7-7z" fill="var(--felix-accent)" />
      <path
        d="M8 14l3 3 5.5-6"
        fill="none"
        stroke="#fff"
        stroke-width="2.2"
        stroke-linecap="round"
        stroke-linejoin="round"
      />
    </svg>
  );
}
