// Strokes on a grid of 20.
const paths = {
  runs: "M4 4.5h12M4 10h12M4 15.5h7",
  inbox: "M3 11l2.2-6.5h9.6L17 11v4.5H3zM3 11h4l1 2h4l1-2h4",
  agents: "M3 4h14v12H3zM6.5 8l2.5 2-2.5 2M11 12.5h2.5",
  queues: "M10 3l7 3.5-7 3.5-7-3.5zM3 10l7 3.5 7-3.5M3 13.5l7 3.5 7-3.5",
  metrics: "M3.5 3.5v13h13M6.5 12l3-4 2.5 2.5 4-5",
  ideas: "M7.5 14c0-2-2.5-3-2.5-6a5 5 0 0 1 10 0c0 3-2.5 4-2.5 6zM8.5 17h3",
  mail: "M3 4.5h14v11H3zM3 5.5l7 5.5 7-5.5",
  team: "M7.5 4a2.5 2.5 0 1 0 0 5 2.5 2.5 0 0 0 0-5M2.5 16a5 4.5 0 0 1 10 0M13 4.2a2.5 2.5 0 0 1 0 4.6M14.5 12a4.5 4.5 0 0 1 3 4",
  change: "M4 7h12l-3-3M16 13H4l3 3",
  leave: "M8 4H4v12h4M8.5 10H17M14 7l3 3-3 3",
  theme: "M10 3.5a6.5 6.5 0 1 0 0 13 6.5 6.5 0 0 0 0-13v13M10 7h5.5M10 10h6.5M10 13h5.5",
  keys: "M2.5 5.5h15v9h-15zM6 8.5h.01M10 8.5h.01M14 8.5h.01M7 11.5h6",
  previous: "M12 5l-5 5 5 5",
  next: "M8 5l5 5-5 5",
  good: "M5 10.5l3.5 3.5 6.5-7.5",
  bad: "M6 6l8 8M14 6l-8 8",
  wary: "M10 5v6M10 14.5v.01",
  busy: "M8 6l6 4-6 4z",
  quiet: "M6.5 10h7",
};

export type IconName = keyof typeof paths;

export function Icon({ name }: { name: IconName }) {
  return (
    <svg
      class="icon"
      width="18"
      height="18"
      viewBox="0 0 20 20"
      fill="none"
      stroke="currentColor"
      stroke-width="1.6"
      stroke-linecap="round"
      stroke-linejoin="round"
      aria-hidden="true"
    >
      <path d={paths[name]} />
    </svg>
  );
}
