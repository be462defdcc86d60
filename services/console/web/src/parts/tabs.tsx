import "./tabs.css";

interface Props {
  label: string;
  tabs: { name: string; to: string; isCurrent: boolean }[];
}

/** Links to the views of one page, so each has an address. */
export function Tabs({ label, tabs }: Props) {
  return (
    <nav class="tabs" aria-label={label}>
      {tabs.map(({ name, to, isCurrent }) => (
        <a key={name} href={to} aria-current={isCurrent && "page"}>
          {name}
        </a>
      ))}
    </nav>
  );
}
