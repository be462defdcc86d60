import "./navigation.css";

import { useState } from "preact/hooks";
import { hasToken, useMe } from "../api/identity";
import type { Listing } from "../api/pages";
import { Icon } from "../parts/icon";
import { href } from "../state/route";
import { useStore } from "../state/store";
import { SignOutButtons } from "../team/sign-out";
import { sentence } from "../text/format";
import { sections } from "./sections";
import { ShortcutList, useShortcuts } from "./shortcuts";
import { nextTheme, theme } from "./theme";

interface Props {
  current: string;
  waiting: Listing<unknown> | undefined;
}

export function Navigation({ current, waiting }: Props) {
  const [showsKeys, setShowsKeys] = useState(false);
  const me = useMe();
  useShortcuts(() => setShowsKeys(true));
  return (
    <nav class="navigation" aria-label="Console">
      <span class="brand">
        <img src="icon.svg" alt="" width="24" height="24" /> Stet
      </span>
      {sections.map(({ name }) => (
        <a key={name} href={href([name])} aria-current={name === current && "page"}>
          <Icon name={name} />
          {sentence(name)}
          {name === "inbox" && !!waiting?.items.length && (
            <span class="count">
              {waiting.items.length}
              {waiting.more && "+"}
            </span>
          )}
        </a>
      ))}
      <footer>
        {hasToken(me) && (
          <p class="me">
            <strong class="one-line" title={me.principal}>
              {me.principal}
            </strong>
            <span class="soft one-line">in {me.team}</span>
          </p>
        )}
        <SignOutButtons look="plain" />
        <button class="plain" onClick={nextTheme}>
          <Icon name="theme" /> Theme: {useStore(theme)}
        </button>
        <button class="plain" onClick={() => setShowsKeys(true)}>
          <Icon name="keys" /> Keys
        </button>
      </footer>
      {showsKeys && <ShortcutList onClose={() => setShowsKeys(false)} />}
    </nav>
  );
}
